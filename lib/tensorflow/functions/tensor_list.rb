# frozen_string_literal: true

module TensorFlow
  module Functions
    # TensorFlow's list of tensors, which a traced loop can grow or shrink by one in constant time.
    # A list is a scalar of dtype `:variant`, and each change gives a new one.
    module TensorList
      extend Dispatch::Support

      # For a dimension, a rank or a length.
      UNKNOWN = -1

      class << self
        # XLA needs the `capacity`.
        def empty(dtype, shape: nil, capacity: nil)
          op(:EmptyTensorList, item_shape(shape), capacity || UNKNOWN, element_dtype: dtype)
        end

        def from_rows(x) = op(:TensorListFromTensor, x, item_shape(x.shape&.drop(1)))
        def push(list, item) = op(:TensorListPushBack, list, item)

        def get(list, index, dtype, shape)
          item = op(:TensorListGetItem, list, index, item_shape(shape), element_dtype: dtype)
          Dispatch::Shapes.enforce(shape, item)
        end

        # The rest of the list, and its last item.
        def pop(list, dtype, shape)
          rest, item = op(:TensorListPopBack, list, item_shape(shape), element_dtype: dtype)
          [rest, Dispatch::Shapes.enforce(shape, item)]
        end

        # The items as the rows of one tensor. `length` may be nil.
        def stack(list, dtype, length, shape)
          attrs = {element_dtype: dtype, num_elements: length || UNKNOWN}
          rows = op(:TensorListStack, list, item_shape(shape), attrs)
          Dispatch::Shapes.enforce(shape && [length, *shape], rows)
        end

        # The sum of two lists of gradients. Where the second has only one item, as the gradient of
        # reading an item does, it costs the same for any length.
        def add(list, other)
          return op(:AddN, [list, other]) unless one_item?(other)

          _unset, index, item = other.node.inputs
          before = op(:TensorListGetItem, list, index, op(:Shape, item), element_dtype: item.dtype)
          op(:TensorListSetItem, list, index, op(:AddV2, before, item))
        end

        private

        def one_item?(list)
          return false unless made_by?(list, :TensorListSetItem)

          before, _index, item = list.node.inputs
          made_by?(before, :TensorListReserve) && item.dtype != :variant
        end

        def made_by?(list, type) = list.is_a?(SymbolicTensor) && list.node.type == type

        def item_shape(shape) = tensor(shape ? shape.map { _1 || UNKNOWN } : UNKNOWN, :int32)
      end
    end
  end
end
