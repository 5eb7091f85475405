# frozen_string_literal: true

require "zlib"

# Writes CSV files into a folder of the test's own, and reads them back as Ruby values.
module CsvFiles
  def setup = @folder = Dir.mktmpdir
  def teardown = FileUtils.rm_rf(@folder)

  def write(text, name = "table.csv") = File.join(@folder, name).tap { File.binwrite(_1, text) }
  def from_csv(...) = Tf::Data::Dataset.from_csv(...)
  def dataset(text, **options) = from_csv(write(text), **options)

  # Each column's values, with nil for NaN.
  def columns(text, **options) = plain(dataset(text, **options).batch(2**40).first)

  def plain(batch) = batch.transform_values { |tensor| tensor.value.map { _1.is_a?(Float) && _1.nan? ? nil : _1 } }
  def refuses(pattern, text, **options) = assert_refused(pattern) { dataset(text, **options).batch(1000).to_a }
end
