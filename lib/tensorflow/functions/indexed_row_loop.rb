# frozen_string_literal: true

require_relative "row_loop"

module TensorFlow
  module Functions
    # A RowLoop that reads and writes its lists by index, as Python's layers do. The Lite converter
    # knows no other use of a list. Each result must have one shape, which `like` shows.
    class IndexedRowLoop < RowLoop
      private

      def in_graph
        count = checked_count
        @lists = @tensors.map { |x| TensorList.from_rows(x) }
        # The converter takes no empty list whose items have an open size.
        done = @like.map do |item|
          TensorList.from_rows(Tf.zeros([count, *dims(item)], dtype: item.dtype))
        end
        _, done, @carried =
          Tf.while_loop(->(index, *) { index < count }, method(:round), [0, done, @carried])
        done.zip(@like).map { |list, item| TensorList.stack(list, item.dtype, @length, item.shape) }
      end

      def round(index, done, carried)
        row = @lists.zip(@tensors).map do |list, x|
          TensorList.get(list, index, x.dtype, x.shape.drop(1))
        end
        carried, results = advance(carried, row)
        done = done.zip(results).map { |list, item| op(:TensorListSetItem, list, index, item) }
        [index + 1, done, carried]
      end
    end
  end
end
