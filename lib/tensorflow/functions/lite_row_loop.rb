# frozen_string_literal: true

require_relative "row_loop"

module TensorFlow
  module Functions
    # A RowLoop for LiteRT, which has no lists and no assertions. It needs at least one row.
    #
    # Lite copies a loop's whole state in each round, so one tensor of all results would cost the
    # square of the length. Nested loops collect them in blocks, and in blocks of blocks.
    class LiteRowLoop < RowLoop
      DEPTH = 4

      # One of the nested loops. A round takes `stride` rows, and adds their results as one row at
      # the end of each of its buffers, which start as `blanks`.
      Level = Struct.new(:stride, :blanks)

      private

      def in_graph
        # With no rows, or with tensors of different lengths, it reads past an end and so fails.
        count = @tensors.reduce(1) { |most, x| greater_of(most, dims(x).first) }
        @carried, buffers = collect(0, count, @carried, levels(count))
        buffers.zip(@like).map { |buffer, item| last_results(buffer, count, dims(item)) }
      end

      # From the outermost.
      def levels(count)
        return [Level.new(1, [])] if @like.empty?

        rounds = cast_to(cast_to(count, :float)**(1.0 / DEPTH), :int32) + 1
        *inner, outer = Array.new(DEPTH) { |depth| product([rounds] * depth) }
        [level(outer, floor_div(count - 1, outer) + 1), *inner.reverse.map { level(_1, rounds) }]
      end

      def level(stride, rounds)
        blanks = @like.map do |item|
          Tf.zeros([rounds, product([stride, *dims(item)])], dtype: item.dtype)
        end
        Level.new(stride, blanks)
      end

      # What is carried on after the rows in `from...to`, and the buffers that end in their results.
      def collect(from, to, carried, (level, *inner))
        round = lambda do |start, before, buffers|
          # The short block comes first, so that no gap lies between the results.
          stop = inner.empty? ? start + 1 : start + ((to - start - 1) % level.stride) + 1
          after, results =
            inner.empty? ? one_row(start, before) : collect(start, stop, before, inner)
          [stop, after, buffers.zip(results).map { |pair| shift_in(*pair) }]
        end
        shapes = [[], Dispatch::Structure.map(carried, &:shape), @like.map { [nil, nil] }]
        Tf.while_loop(->(start, *) { start < to }, round, [from, carried, level.blanks],
                      shape_invariants: shapes).drop(1)
      end

      def one_row(index, carried) = advance(carried, @tensors.map { |x| Tf.gather(x, index) })

      # The buffer keeps its shape, which spares Lite a new plan for each round.
      def shift_in(buffer, results) = Tf.concat([buffer[1..], Tf.reshape(results, [1, -1])], 0)

      def last_results(buffer, count, sizes)
        rows = Tf.reshape(buffer, [-1, product(sizes)])
        Tf.reshape(rows[-count..], [@length || count, *sizes])
      end
    end
  end
end
