# frozen_string_literal: true

module TensorFlow
  module Autodiff
    # Lists of tensors. A list's gradient is a list of its items' gradients.
    module Rules
      helpers do
        private

        def item_dtype = attrs(:element_dtype)
        def row_shape(x) = op(:Shape, x)[1..]
      end

      rule(:TensorListFromTensor) do |g, x|
        reshape_like(op(:TensorListStack, g, row_shape(x), item_dtype), x)
      end

      rule(:TensorListStack) { |g| Functions::TensorList.from_rows(g) }

      rule(:TensorListPushBack) do |g, _, item|
        rest, last = op(:TensorListPopBack, g, op(:Shape, item), item_dtype)
        [rest, Dispatch::Shapes.enforce(item.shape, last)]
      end

      rule(:TensorListPopBack, several: true) { |gs| op(:TensorListPushBack, *or_zeros(gs)) }

      rule(:TensorListSetItem) do |g, _, index, item|
        no_gradient!("a list that grows") if attr(:resize_if_index_out_of_bounds)
        own = op(:TensorListGetItem, g, index, op(:Shape, item), item_dtype)
        [-> { op(:TensorListSetItem, g, index, Tf.zeros_like(own)) },
         nil,
         Dispatch::Shapes.enforce(item.shape, own)]
      end

      rule(:TensorListGetItem) do |g, list, index|
        length = op(:TensorListLength, list)
        zeros = op(:TensorListReserve, Functions::TensorList::UNKNOWN, length, item_dtype)
        op(:TensorListSetItem, zeros, index, g)
      end
    end
  end
end
