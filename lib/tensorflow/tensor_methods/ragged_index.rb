# frozen_string_literal: true

module TensorFlow
  module TensorMethods
    # Takes rows out of a ragged tensor.
    module RaggedIndex
      extend Dispatch::Support

      # Any bound beyond these takes the same rows, and these leave room in an int64.
      BOUNDS = (-(2**62)..(2**62))

      class << self
        def apply(ragged, index, rest)
          selection = index.is_a?(Integer) ? row(ragged, index) : select(ragged, index, rest)
          rest.empty? ? selection : selection[*rest]
        end

        private

        def row(ragged, index)
          count = ragged.shape&.first
          if count && !(-count...count).cover?(index)
            invalid!("row #{index} is out of range for #{count} rows")
          end

          first = index.negative? ? index - 1 : index
          between(ragged.values, ragged.row_splits[first], ragged.row_splits[first + 1])
        end

        def row_at(ragged, index)
          count = row_count(ragged)
          place = from_start(index, count)
          place = Partitions.verified(place, [(place >= 0) & (place < count), "row out of range"])
          start, limit = Tf.unstack(between(ragged.row_splits, place, place + 2), num: 2)
          between(ragged.values, start, limit)
        end

        # As for a dense tensor, a Range may reach beyond the rows.
        def rows_in(ragged, range)
          count = row_count(ragged)
          start = from_start(range.begin || 0, count)
          limit = range.end ? from_start(range.end, count) : count
          limit += 1 unless range.exclude_end?
          start = lesser_of(greater_of(start, 0), count)
          limit = lesser_of(greater_of(limit, start), count)
          between(ragged, tensor(start, :int64), tensor(limit, :int64))
        end

        def row_count(ragged) = ragged.shape&.first || cast_to(ragged.nrows, :int64)

        def from_start(index, count)
          return (index.negative? ? count : 0) + index.clamp(BOUNDS) if index.is_a?(Integer)

          index = cast_to(index, :int64)
          Tf.where(index < 0, index + count, index)
        end

        def position?(x) = x.is_a?(Integer) || (x.is_a?(Tensor) && x.shape == [] && integer?(x))
        def run?(x) = x.is_a?(Range) && [x.begin, x.end].compact.all? { |bound| position?(bound) }

        def between(x, start, limit)
          return op(:StridedSlice, x, [start], [limit], tensor([1], start.dtype)) if x.is_a?(Tensor)

          splits = between(x.row_splits, start, limit + 1)
          RaggedTensor.over(between(x.values, splits[0], splits[-1]), [splits - splits[0]])
        end

        # Neighbouring rows are a slice, whose cost does not grow with the rest.
        def select(ragged, index, rest)
          return row_at(ragged, index) if position?(index)
          return rows_in(ragged, index) if run?(index) && rest.empty?

          pick(ragged, index, rest)
        end

        # The row numbers take the index as any vector does.
        def pick(ragged, index, rest)
          numbers = Tf.range(ragged.nrows)[index]
          return gather(ragged, Tf.reshape(numbers, [1]))[0] if numbers.shape == []
          return gather(ragged, numbers) if numbers.num_dims == 1 && rest.empty?

          raise UnimplementedError, "a ragged tensor takes one row and indices into it, " \
                                    "or a Range or a list of rows alone"
        end

        # The op gathers positions, so that the values go through one that has a gradient.
        def gather(ragged, numbers)
          positions = Tf.range(Tf.shape(ragged.flat_values)[0])
          nested, chosen = op(:RaggedGather, ragged.nested_row_splits, positions, numbers,
                              OUTPUT_RAGGED_RANK: ragged.ragged_rank)
          RaggedTensor.over(Tf.gather(ragged.flat_values, chosen), nested)
        end
      end
    end
  end
end
