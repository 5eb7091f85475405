# frozen_string_literal: true

require "tempfile"

# From a CSV file's name to its last batch, so the time to find the types counts too.
module Rows
  CSV_BATCH = 256

  # peer.py writes the same file.
  def self.csv_file(size)
    file = Tempfile.new(%w[users .csv])
    file.puts "id,age,income,score,plan,city,note,churned"
    (100_000 * size).times do |n|
      age = 18 + (n % 60) unless (n % 10).zero?
      file.puts [n, age, "#{n * 37 % 90_000}.25", "0.#{n * 7919 % 10_000}", %w[free pro team][n % 3],
                 "City #{n % 500}", '"Called, twice"', n % 2].join(",")
    end
    file.tap(&:close)
  end

  row(:csv, "from_csv, 100,000 rows of 8 columns", 1) do |size|
    file = csv_file(size)
    -> { Tf::Data::Dataset.from_csv(file, label: :churned).batch(CSV_BATCH).each(&:itself) }
  end

  row(:csv_shuffled, "from_csv, shuffled in a buffer of 10,000", 1) do |size|
    file = csv_file(size)
    -> { Tf::Data::Dataset.from_csv(file, label: :churned).shuffle(10_000).batch(CSV_BATCH).each(&:itself) }
  end
end
