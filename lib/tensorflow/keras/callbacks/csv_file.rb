# frozen_string_literal: true

module TensorFlow
  module Keras
    module Callbacks
      # The file of a CSVLogger. It is open only while a row is written, so an error in training
      # loses nothing and leaves nothing open.
      class CSVFile
        # As Python ends them, so that either can append to the other's file.
        LINE_END = "\r\n"

        def self.load_library
          Loading.library("csv")
        rescue LoadError
          raise FailedPreconditionError, 'CSVLogger needs the csv gem; add gem "csv" to the Gemfile'
        end

        def initialize(path, separator)
          CSVFile.load_library
          @path = path
          @separator = separator
          @left_out = []
        end

        def started? = !@columns.nil?
        def clear = opened("wb") { nil }

        # Takes the columns from the file, if it has any.
        def resume
          @columns = opened("a+b") { |file| ::CSV.new(file, col_sep: @separator).shift }
        rescue ::CSV::MalformedCSVError => e
          raise DataLossError, "CSVLogger cannot append to #{@path}: #{e.message}"
        end

        def start(columns) = write(@columns = columns)

        def add(figures)
          warn_of(figures.keys - @columns - @left_out)
          write(@columns.map { |name| cell(figures.fetch(name, "NA")) })
        end

        private

        def opened(mode, &)
          Files::Paths.explaining("CSVLogger") { File.open(@path, mode, encoding: "UTF-8", &) }
        end

        def write(cells)
          line = ::CSV.generate_line(cells, col_sep: @separator, row_sep: LINE_END)
          opened("ab") { |file| file.write(line) }
        end

        def cell(value)
          value = value.value if value.is_a?(Tensor) || value.is_a?(Variable)
          value.to_s
        end

        def warn_of(names)
          return if names.empty?

          @left_out += names
          warn "#{@path} has no column for #{names.join(", ")}, so CSVLogger leaves that out"
        end
      end
      private_constant :CSVFile
    end
  end
end
