# frozen_string_literal: true

module TensorFlow
  module Data
    module Csv
      # The files of one `from_csv`, with the columns that they were found to have.
      class Source
        include Dispatch::Support

        # Which rows a pass gives: how many it passes over, how many it keeps, and how it shuffles.
        Selection = Struct.new(:skip, :keep, :shuffle_size, :seeds)

        def initialize(filenames, options)
          @options = options
          @files = [filenames].flatten.map { TextFile.new(_1, options.encoding) }
          invalid!("there are no files to read") if @files.empty?
          @checked_versions = @files.map(&:version)
          tables = read_heads
          @columns = survey(tables, wanted_names(tables))
          @names = @columns.map(&:name)
          @decimal = DecimalMark.of(@columns, options.decimal, tables.map(&:separator))
          @columns.last.check_as_label if options.label
        end

        def spec(shape) = element(@columns.map { TensorSpec.new(shape, _1.dtype) })

        # Yields batches of `size` rows, or single rows for nil.
        def each(selection, size, drop_remainder)
          check_changed_files
          queue = new_queue(selection)
          rows = size || 1
          # The last row of a batch must also be drawn from a full buffer.
          enough = rows + selection.shuffle_size - 1
          @files.all? do |file|
            # Each pass looks for the header again, since a file may have changed.
            Table.new(file, @options).read(@names, queue) do
              yield element(queue.take(size)) while queue.size >= enough
            end
          end
          yield element(queue.take(size)) while queue.size >= rows
          yield element(queue.take(queue.size)) unless drop_remainder || queue.size.zero?
        end

        private

        def read_heads = @files.map { Table.new(_1, @options) }

        # The queue refuses a cell that does not fit its type. This refuses what only all the rows
        # show, such as an unclear decimal mark, and a gap in the label.
        def check_changed_files
          versions = @files.map(&:version)
          return if versions == @checked_versions

          tables = read_heads
          columns = survey(tables, @names)
          texts = @columns.select { _1.dtype == :string }.map(&:name)
          numbers = columns.reject { texts.include?(_1.name) }
          DecimalMark.of(numbers, @options.decimal, tables.map(&:separator))
          columns.last.check_as_label if @options.label
          @checked_versions = versions
        end

        def new_queue(selection)
          columns = @columns.map { [_1.name.name, _1.dtype, _1.given?, _1.spells_booleans?] }
          Native::CsvQueue.new(columns, @decimal == ",", [selection.skip, selection.keep],
                               selection.shuffle_size, selection.seeds.call.sum)
        end

        # The label is the last column.
        def element(values)
          features = @names.zip(values).to_h
          @options.label ? [features, features.delete(@options.label)] : features
        end

        def wanted_names(tables)
          first = tables.first
          first.places_of(@options.types.keys)
          tables.each { |table| check_no_more_columns(table, first) } unless @options.columns
          label = [*@options.label]
          features = (@options.columns || first.names).uniq - label
          first.refuse("there is no column to read, apart from any label") if features.empty?
          features + label
        end

        def check_no_more_columns(table, first)
          extra = (table.names - first.names).first or return
          table.refuse("#{first.file.path} has no column #{extra.inspect}; pass columns:")
        end

        def survey(tables, names)
          tables.each { _1.places_of(names) }
          sightings = needs_survey?(names) ? tables.map { _1.survey(names) }.transpose : []
          columns = names.zip(sightings).map do |name, seen|
            Column.new(name, @options.types[name], Array(seen).flatten(1))
          end
          spare = tables.first.unnamed - [*@options.columns, *@options.label, *@options.types.keys]
          columns.reject { |column| column.empty? && spare.include?(column.name) }
        end

        def needs_survey?(names)
          dtypes = names.map { @options.types[_1] }
          dtypes.include?(nil) || (!@options.decimal && dtypes.intersect?(%i[float double]))
        end
      end
    end
  end
end
