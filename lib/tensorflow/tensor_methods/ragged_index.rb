# frozen_string_literal: true

module TensorFlow
  module TensorMethods
    # Takes rows out of a ragged tensor.
    module RaggedIndex
      extend Dispatch::Support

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

        def between(x, start, limit)
          return op(:StridedSlice, x, [start], [limit], tensor([1], start.dtype)) if x.is_a?(Tensor)

          splits = between(x.row_splits, start, limit + 1)
          RaggedTensor.over(between(x.values, splits[0], splits[-1]), [splits - splits[0]])
        end

        # The row numbers take the index as any vector does.
        def select(ragged, index, rest)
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
