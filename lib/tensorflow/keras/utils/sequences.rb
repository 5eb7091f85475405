# frozen_string_literal: true

module TensorFlow
  module Keras
    # Sequences and time series.
    module Utils
      class << self
        # Brings sequences to one length, `maxlen:` or else that of the longest, and gives a tensor.
        # `padding:` is the side that gets `value:`, and `truncating:` the side that is cut: `:pre`
        # or `:post`. Strings need `dtype: :string` and a String as `value:`.
        #
        # @example
        #   Tf::Keras::Utils.pad_sequences([[1], [2, 3, 4]], maxlen: 2) # => [[0, 1], [3, 4]]
        def pad_sequences(sequences, maxlen: nil, dtype: :int32, padding: "pre", truncating: "pre",
                          value: 0.0)
          pad_start = Arguments.choice(padding, "padding", %w[pre post]) == "pre"
          cut_start = Arguments.choice(truncating, "truncating", %w[pre post]) == "pre"
          rows = sequence_rows(sequences)
          longest = rows.map(&:size).max || 0
          length = maxlen ? Arguments.count(maxlen, "maxlen") : longest
          kept = [length, longest].min
          rows = rows.map { |row| cut_start ? row.last(kept) : row.first(kept) }
          return padded_at_end(rows, length, dtype, value) unless pad_start

          Tf.reverse(padded_at_end(rows.map(&:reverse), length, dtype, value), [1])
        end

        # Batches of sliding windows over the first axis of `data`, with `targets` unless that is
        # nil. `targets[i]` belongs to the window that *starts* at `data[i]`.
        #
        # A window has `sequence_length` steps, `sampling_rate:` apart, and one starts at every
        # `sequence_stride:` steps. All lie in `start_index...end_index`.
        #
        # @example
        #   sales = [10, 11, 12, 13]
        #   Tf::Keras::Utils.timeseries_dataset_from_array(sales, sales.drop(2), 2).first
        #   # => [[[10, 11], [11, 12]], [12, 13]]
        def timeseries_dataset_from_array(data, targets, given_length = nil,
                                          sequence_length: given_length, sequence_stride: 1,
                                          sampling_rate: 1, batch_size: 128, shuffle: false,
                                          seed: nil, start_index: nil, end_index: nil)
          data = series(data, "data")
          targets &&= series(targets, "targets")
          rate = Arguments.count(sampling_rate, "sampling_rate")
          span = ((Arguments.count(sequence_length, "sequence_length") - 1) * rate) + 1
          first, stop = window_starts(data, targets, span, start_index || 0, end_index)
          stride = Arguments.count(sequence_stride, "sequence_stride")
          starts = Data::Dataset.range(first, stop, stride)
          starts = starts.shuffle(starts.cardinality, seed:) if shuffle
          starts = starts.batch(batch_size) if batch_size
          windows(starts, data, targets, span, rate)
        end

        private

        def sequence_rows(sequences)
          unless sequences in Array | Tensor | RaggedTensor
            Backend.invalid!("sequences must be an Array or a tensor, got #{sequences.class}")
          end
          sequences.to_a.map.with_index do |row, place|
            row = row.value if row.is_a?(Tensor)
            next row if row.is_a?(Array)

            Backend.invalid!("sequence #{place} must be an Array or a tensor, got #{row.class}")
          end
        end

        def padded_at_end(rows, length, dtype, value)
          values = Tf.constant(rows.flatten(1), dtype:)
          lengths = Tf.constant(rows.map(&:size), dtype: :int64)
          ragged = RaggedTensor.from_row_lengths(values, lengths)
          ragged.to_tensor(default_value: value, shape: [rows.size, length, *values.shape.drop(1)])
        end

        def series(values, name)
          steps = Dispatch::Scope.eagerly { Tf.convert_to_tensor(values) }
          steps.shape.empty? ? Backend.invalid!("#{name} must have an axis of steps") : steps
        end

        # The first start, and the one after the last.
        def window_starts(data, targets, span, start_index, end_index)
          steps = data.shape.first
          first = Arguments.count(start_index, "start_index", min: 0)
          last = end_index ? Arguments.count(end_index, "end_index") : steps
          Backend.invalid!("end_index is #{last}, but data has #{steps} steps") if last > steps
          if last - first < span
            Backend.invalid!("a window spans #{span} steps, more than are in #{first}...#{last}")
          end
          stop = [last - span + 1, targets&.shape&.first].compact.min
          stop > first ? [first, stop] : Backend.invalid!("there is no target at #{first}")
        end

        # Windows are cut as they are read, so that overlapping ones take no memory.
        def windows(starts, data, targets, span, rate)
          offsets = Dispatch::Scope.eagerly { Tf.constant([*(0...span).step(rate)], dtype: :int64) }
          starts.map do |start|
            window = Tf.gather(data, Tf.expand_dims(start, -1) + offsets)
            targets ? [window, Tf.gather(targets, start)] : window
          end
        end
      end
    end
  end
end
