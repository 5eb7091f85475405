# frozen_string_literal: true

module TensorFlow
  module Data
    module Csv
      # A Stream of a Source's rows. The extension does `skip`, `take`, `shuffle` and `batch` in
      # that order, so those make no tensor for a single row.
      class RowStream < Stream
        EVERY_ROW = Source::Selection.new(0, Arguments::MAX_INTEGER, 1, -> { [0] }).freeze

        def initialize(source, selection = EVERY_ROW)
          @source = source
          @selection = selection
          super(source.spec([])) { |out| source.each(selection, nil, false) { out << _1 } }
        end

        def batch(size, drop_remainder)
          Stream.new(@source.spec([drop_remainder ? size : nil])) do |out|
            @source.each(@selection, size, drop_remainder) { out << _1 }
          end
        end

        def shuffle(size, seeds, reshuffle)
          shuffled? ? super : selecting(shuffle_size: size, seeds:)
        end

        def take(count)
          shuffled? || count.negative? ? super : selecting(keep: [count, @selection.keep].min)
        end

        def skip(count)
          return super if shuffled? || count.negative?

          selecting(skip: [@selection.skip + count, Arguments::MAX_INTEGER].min,
                    keep: [@selection.keep - count, 0].max)
        end

        private

        def shuffled? = @selection.shuffle_size > 1

        def selecting(**changes)
          RowStream.new(@source, Source::Selection.new(*@selection.to_h.merge(changes).values))
        end
      end
    end
  end
end
