# frozen_string_literal: true

module TensorFlow
  module Data
    module Csv
      # The table in one file, as the file is now.
      class Table
        include Dispatch::Support

        attr_reader :file, :separator

        def initialize(file, options)
          @file = file
          @options = options
          head = Head.of(file, options)
          @separator = head.separator
          raise head.error if head.error && head.rows.size < 2

          @header = file.naming { Header.new(head, options) }
        end

        # A column with no name is called by its place, from 1.
        def names
          @names ||= @header.names.map.with_index(1) { |name, place| name || :"column_#{place}" }
        end

        # The columns whose cell in the header is empty.
        def unnamed = @options.header == false ? [] : names - @header.names

        # For each of these columns, the kinds of cell that it holds.
        def survey(wanted)
          reader = reader_of(wanted)
          file.each_piece(reader) do |text, last|
            file.naming { reader.survey(text, last) }
            true
          end
          reader.sightings.map do |sightings|
            sightings.map { |kind, *facts| Column::Sighting.new(kind.to_sym, *facts, file.path) }
          end
        end

        # Adds the rows to the queue, and yields after each piece. False once it has enough.
        def read(wanted, queue)
          reader = reader_of(wanted)
          file.each_piece(reader) do |text, last|
            hungry = file.naming { queue.push(reader, text, last) }
            yield
            hungry
          end
        end

        def places_of(wanted)
          places = names.each_index.group_by { names[_1] }
          wanted.map do |name|
            place, again = places.fetch(name) do
              refuse("no column is called #{name.inspect}; there are #{names.inspect[0, 400]}")
            end
            next place unless again

            refuse("columns #{place + 1} and #{again + 1} are both called #{name.inspect}; " \
                   "pass names: to rename them, or columns: without them")
          end
        end

        def refuse(problem) = invalid!("#{file.path}: line #{@header.line}: #{problem}")

        private

        def reader_of(wanted)
          dialect = [separator.ord, @options.quotes, @header.lines_above]
          Native::CsvTable.new(dialect, @header.shape, places_of(wanted), @options.notation)
        end
      end
    end
  end
end
