# frozen_string_literal: true

require_relative "batches"

module TensorFlow
  module Keras
    module Training
      # Batches from records that are read a part at a time, and shuffled within each part. The
      # block turns what the source yields into [inputs, labels, weights].
      class RecordBatches
        def initialize(source, batch_size, partial: false, &convert)
          @source = source
          @batch_size = batch_size
          @partial = partial
          @convert = convert
          @weighted = true
        end

        def data = Backend.invalid!("one batch must be an Array of records, or a Hash of columns")
        def close = nil
        def drop_weights = @weighted = false
        def size = @source.batch_count(@batch_size)

        def each(shuffler = nil, &)
          batched = @source.batched?
          part_size = [RecordSource::ROWS_AT_ONCE / @batch_size, 1].max * @batch_size
          @source.each(part_size, partial: @partial) do |table, *rest|
            data = @convert.call(table, *rest)
            data[2] = nil unless @weighted
            next yield data if batched

            Batches::InMemory.new(data, @batch_size).each(shuffler, &)
          end
        end

        # The last records go to the second, as in Keras.
        def split(fraction)
          if @source.dataset?
            Backend.invalid!("validation_split: is not for a dataset; pass validation_data:")
          end

          parts = @source.split { |count| Batches.cut(count, fraction) }
          parts.map { |part| RecordBatches.new(part, @batch_size, &@convert) }
        end
      end
    end
  end
end
