# frozen_string_literal: true

module TensorFlow
  module Data
    # The source that reads CSV files.
    class Dataset
      # Streams the rows of one CSV file or an Array of them, plain or gzipped. Each row is a Hash
      # of scalars with Symbol keys, or with `label:` that Hash and the label.
      #
      # It reads the files once now, so that each column's type fits every row: int64, float32,
      # bool or string. What is ambiguous, or a bad row, raises with its line.
      #
      # @param label [Symbol, String, nil] the column to give beside the others
      # @param batch_size [Integer, nil] the same as calling {#batch}
      # @param columns [Array, nil] the columns to keep, in order
      # @param types [Hash] a dtype for any column, such as `{zip: :string}`
      # @param missing [Array, String, nil] the texts that mean the same as an empty cell
      # @param separator [String, nil] without it, a comma, a semicolon, a tab or a bar is found
      # @param decimal [String, nil] "." or ","
      # @param thousands [String, nil] the mark between groups of digits
      # @param encoding [String, Encoding] that of a file with no byte order mark
      # @param header [Boolean, nil] whether the first row holds the names
      # @param names [Array, nil] the names of all columns, in place of the header's
      # @param skip [Integer, nil] the number of lines above the table
      # @param quotes [Boolean] false if a quote is plain text
      #
      # @example
      #   File.write("users.csv", "age,plan,churned\n31,pro,1\n45,free,0\n")
      #   rows = Tf::Data::Dataset.from_csv("users.csv", label: :churned)
      #   rows.batch(2).first # => [{age: [31, 45], plan: ["pro", "free"]}, [1, 0]]
      def self.from_csv(filenames, label: nil, batch_size: nil, columns: nil, types: {},
                        missing: nil, separator: nil, decimal: nil, thousands: nil,
                        encoding: "UTF-8", header: nil, names: nil, skip: nil, quotes: true)
        options = Csv::Options.new(label:, columns:, types:, missing:, separator:, decimal:,
                                   thousands:, encoding:, header:, names:, skip:, quotes:)
        rows = new(Csv::RowStream.new(Csv::Source.new(filenames, options)))
        batch_size ? rows.batch(batch_size) : rows
      end
    end
  end
end
