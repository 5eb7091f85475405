# frozen_string_literal: true

module TensorFlow
  module Autodiff
    # Lists of tensors. A list's gradient is a list of its items' gradients.
    module Rules
      helpers do
        private

        def item_dtype = attrs(:element_dtype)
        def row_shape(x) = op(:Shape, x)[1..]
        def length_of(list) = op(:TensorListLength, list)
        def rows_at(g, indices, x) = op(:TensorListGather, g, indices, row_shape(x), item_dtype)

        # An item that was never set counts as zeros.
        def unset_like(list)
          op(:TensorListReserve, Functions::TensorList::UNKNOWN, length_of(list), item_dtype)
        end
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

      rule(:TensorListSetItem) do |g, list, index, item|
        own = op(:TensorListGetItem, g, index, op(:Shape, item), item_dtype)
        by_list = lambda do
          rest = op(:TensorListSetItem, g, index, Tf.zeros_like(own))
          attr(:resize_if_index_out_of_bounds) ? op(:TensorListResize, rest, length_of(list)) : rest
        end
        [by_list, nil, Dispatch::Shapes.enforce(item.shape, own)]
      end

      rule(:TensorListGetItem) do |g, list, index|
        op(:TensorListSetItem, unset_like(list), index, g)
      end

      rule(:TensorListResize) { |g, list| op(:TensorListResize, g, length_of(list)) }

      # An index may come twice.
      rule(:TensorListGather) do |g, list, indices|
        Functions::TensorList.from_rows(op(:UnsortedSegmentSum, g, indices, length_of(list)))
      end

      rule(:TensorListScatter, :TensorListScatterV2) do |g, x, indices|
        reshape_like(rows_at(g, indices, x), x)
      end

      rule(:TensorListScatterIntoExistingList) do |g, list, x, indices|
        by_list = lambda do
          rest = op(:TensorListScatterIntoExistingList, g, Tf.zeros_like(x), indices)
          op(:TensorListResize, rest, length_of(list))
        end
        [by_list, -> { reshape_like(rows_at(g, indices, x), x) }]
      end

      rule(:TensorListConcatV2) do |g|
        op(:TensorListSplit, g, Functions::TensorList::UNKNOWN, outs.last)
      end

      rule(:TensorListSplit) do |g, x, _, lengths|
        shape = Tf.concat([[Functions::TensorList::UNKNOWN], row_shape(x)], 0)
        reshape_like(op(:TensorListConcatV2, g, shape, lengths, item_dtype).first, x)
      end
    end
  end
end
