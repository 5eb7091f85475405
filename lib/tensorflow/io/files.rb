# frozen_string_literal: true

module TensorFlow
  # Whole files.
  module IO
    class << self
      # The bytes of a file, as a scalar string tensor. `filename` is a String, a Pathname or a
      # string tensor. A missing file raises `NotFoundError`.
      #
      # @example
      #   File.write("note.txt", "hello")
      #   Tf::IO.read_file("note.txt") # => "hello"
      def read_file(filename) = op(:ReadFile, filename)

      # Writes one string to a file, and replaces what was there. It makes any folders that are
      # missing. `filename` is as in `read_file`.
      #
      # @example
      #   Tf::IO.write_file("notes/today.txt", "hello")
      #   File.read("notes/today.txt") # => "hello"
      def write_file(filename, contents) = op(:WriteFile, filename, contents)

      # The paths that match a glob pattern, or any in an Array of patterns, as a sorted string
      # vector.
      #
      # @example
      #   %w[b.csv a.csv c.txt].each { |name| File.write(name, "") }
      #   Tf::IO.matching_files("*.csv").value.map { File.basename(_1) } # => ["a.csv", "b.csv"]
      def matching_files(pattern) = op(:MatchingFiles, pattern)
    end
  end
end
