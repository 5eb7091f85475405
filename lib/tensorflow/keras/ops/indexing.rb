# frozen_string_literal: true

module TensorFlow
  module Keras
    # Picking elements by their places.
    module Ops
      class << self
        # `x[*key]`. A key is one index or an Array of them, each as for `Tensor#[]`. For a
        # KerasTensor, an index cannot be a list or a tensor.
        #
        # @example
        #   Tf::Keras::Ops.get_item([[1, 2, 3], [4, 5, 6]], [true, 1..]) # => [[2, 3], [5, 6]]
        def get_item(x, key)
          indices = key.is_a?(Array) ? key : [key]
          indices = indices.map { |index| index.is_a?(Operations::Slice) ? index.to_range : index }
          tensor(x)[*indices]
        end

        # The slices at these indices along an axis, or else the elements of the flattened x. A
        # negative index counts from the end.
        def take(x, indices, axis: nil)
          x, axis = along(x, axis)
          axis = axis_in(axis, rank_of(x))
          Tf.gather(x, from_the_front(indices, dims(x)[axis]), axis:)
        end

        # Picks elements along an axis, with indices of their own for each place on the other axes.
        #
        # @example
        #   Tf::Keras::Ops.take_along_axis([[1, 2], [3, 4]], [[1], [0]], axis: 1) # => [[2], [3]]
        def take_along_axis(x, indices, axis: nil)
          x, axis = along(x, axis)
          rank = rank_of(x)
          invalid!("indices must have rank #{rank}, as x has") unless ndim(indices) == rank
          rows, picks = [x, indices].map { |one| moveaxis(one, axis, -1) }
          outer = dims(rows).zip(dims(picks))[...-1].map { |sizes| broadcast_size(sizes) }
          rows, picks = [rows, picks].map { |one| Tf.broadcast_to(one, [*outer, dims(one).last]) }
          picks = from_the_front(picks, dims(rows).last)
          moveaxis(Tf.gather(rows, picks, axis: outer.size, batch_dims: outer.size), -1, axis)
        end

        # For each class number, a vector of zeros with a 1 at that place. A number that is out of
        # range gives only zeros. `sparse:` must be false.
        def one_hot(x, num_classes, axis: -1, dtype: nil, sparse: false)
          unsupported!(sparse:) if sparse
          cast(Tf.one_hot(cast_to(x, :int64), num_classes, axis:), dtype || :float)
        end

        private

        def from_the_front(indices, size)
          indices = tensor(indices)
          invalid!("indices must be integers, got #{indices.dtype}") unless integer?(indices)
          indices = cast_to(indices, :int64)
          Tf.where(indices < 0, indices + as_dtype(size, :int64), indices)
        end

        # Of two sizes, each an Integer or a scalar tensor.
        def broadcast_size(sizes)
          sizes.find { |size| size.is_a?(Integer) && size != 1 } || greater_of(*sizes)
        end
      end
    end
  end
end
