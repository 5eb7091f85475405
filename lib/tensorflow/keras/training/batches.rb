# frozen_string_literal: true

module TensorFlow
  module Keras
    module Training
      # Batches of [inputs, labels, weights], from tensors in memory or from a dataset.
      module Batches
        # How many of the samples stay for training.
        def self.cut(count, fraction)
          kept = count * (1.0 - fraction)
          return kept.floor if kept >= 1 && kept < count

          Backend.invalid!("validation_split: #{fraction} leaves no samples on one side")
        end

        def self.refuse_empty_pass
          Backend.invalid!("the dataset gave no batches; one that can be read only once needs a " \
                           "block or cache")
        end

        # Cuts tensors into batches.
        class InMemory
          # Batches that one gather and one split make together.
          CHUNK = 64

          attr_reader :data

          def initialize(data, batch_size)
            @data = data
            @batch_size = batch_size
            @rows = Dispatch::Tuples.rows(data)
            raise InvalidArgumentError, "there are no samples" if @rows.zero?
          end

          def size = (@rows + @batch_size - 1) / @batch_size
          def close = nil
          def drop_weights = @data[2] = nil

          # The last samples go to the second, as in Keras.
          def split(fraction)
            cut = Batches.cut(@rows, fraction)
            [...cut, cut..].map do |rows|
              InMemory.new(Dispatch::Structure.map(@data) { |x| x && x[rows] }, @batch_size)
            end
          end

          def each(shuffler = nil)
            return yield @data if size == 1 && shuffler.nil? # Saves a slice and a split.

            order = shuffler&.permutation(@rows)
            0.step(@rows - 1, @batch_size * CHUNK) do |start|
              rows = start...[start + (@batch_size * CHUNK), @rows].min
              sizes = rows.step(@batch_size).map { |first| [@batch_size, rows.end - first].min }
              pieces = Dispatch::Structure.flatten(@data).map do |x|
                x ? Tf.split(pick(x, rows, order), sizes) : Array.new(sizes.size)
              end
              pieces.transpose.each { |tensors| yield Dispatch::Structure.pack(@data, tensors) }
            end
          end

          private

          def pick(x, rows, order) = order ? Tf.gather(x, order[rows]) : x[rows]
        end

        # A dataset that is already batched. The block converts an element.
        class FromDataset
          def initialize(dataset, &convert)
            @dataset = dataset
            @convert = convert
          end

          def data = Backend.invalid!("one batch must be tensors or Arrays, and no dataset")
          def size = @dataset.cardinality
          def close = nil
          def each(_shuffler = nil) = @dataset.each { |element| yield @convert.call(element) }

          def split(_fraction)
            raise InvalidArgumentError,
                  "validation_split: needs tensors; with a dataset, pass validation_data:"
          end
        end

        # The first batches of each pass, or all if there are fewer. No sample comes twice.
        class First
          def initialize(batches, steps)
            @batches = batches
            @steps = steps
          end

          def size = [@steps, *@batches.size].min

          def each
            count = 0
            @batches.each do |batch|
              yield batch
              break if (count += 1) == @steps
            end
            raise OutOfRangeError, "the dataset ran out of batches" if count.zero?
          end
        end

        # A fixed number of steps a pass, which carries on where the last pass stopped, until
        # `close`.
        class Limited
          attr_reader :size

          def initialize(batches, steps)
            @batches = batches
            @size = steps
          end

          def each(shuffler = nil)
            @size.times do
              batch = next_batch(shuffler)
              # At the end of the data, a second try starts it anew.
              batch ||= next_batch(shuffler)
              yield batch || raise(OutOfRangeError, "the dataset ran out of batches")
            end
          end

          # Ends the dataset's pass, with its threads and buffers. The next `each` starts anew.
          def close
            cursor = @cursor
            @cursor = nil
            cursor&.close
          end

          private

          # nil at the end of the data.
          def next_batch(shuffler)
            @cursor ||= Concurrency::Cursor.new(@batches.enum_for(:each, shuffler))
            batch = @cursor.next
            close unless batch
            batch
          end
        end
      end
    end
  end
end
