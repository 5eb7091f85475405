# frozen_string_literal: true

# The "csv" row with Ruby's CSV library, in its quickest spelling: rows as Arrays, and types known beforehand.
# Answers as gem_side.rb does.

require "csv"
require "tensorflow"
require_relative "harness"
require_relative "rows"

def tensor(cells, dtype)
  case dtype
  when :int64 then Tf.constant(cells.map(&:to_i), dtype:)
  when :float then Tf.constant(cells.map { _1 ? _1.to_f : Float::NAN }, dtype:)
  else Tf.constant(cells.map(&:to_s), dtype:)
  end
end

def read(path, dtypes)
  CSV.open(path) do |csv|
    names = csv.shift.map(&:to_sym)
    csv.each_slice(Rows::CSV_BATCH) { |rows| names.zip(rows.transpose.zip(dtypes).map { tensor(*_1) }).to_h }
  end
end

file = Rows.csv_file(1)
dtypes = %i[int64 float float float string string string int64]
Harness.serve { |_, count| Harness.time(count) { read(file.path, dtypes) } }
