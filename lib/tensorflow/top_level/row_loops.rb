# frozen_string_literal: true

# Loops over the rows of tensors. In a traced function or a graph, each is one loop of any length.
module TensorFlow
  class << self
    # Calls the lambda `fn` on each row of `elems`, and stacks the results.
    #
    # `elems` is a tensor, or an Array or a Hash of tensors with one length. Each result must have
    # the structure and dtypes of a row, unless `fn_output_signature:` gives others: a dtype or a
    # TensorSpec, or a structure of those. `dtype:` is another name for it. Over no rows
    # `fn` is not called eagerly, so only a TensorSpec gives the result more than one axis.
    #
    # @example
    #   Tf.map_fn(->(row) { row - row.min }, [[3, 5], [9, 8]]) # => [[0, 2], [1, 0]]
    #   pairs = {a: [1, 7], b: [4, 2]}
    #   Tf.map_fn(->(row) { row[:a] > row[:b] }, pairs, dtype: :bool) # => [false, true]
    def map_fn(fn, elems, dtype: nil, fn_output_signature: nil)
      invalid!("map_fn needs a lambda for fn") unless callable?(fn)

      Loading.load(:transforms)
      rows = Dispatch::Tuples.tensors(elems)
      signature = fn_output_signature || dtype || Dispatch::Structure.map(rows, &:dtype)
      if Dispatch::Composites.any?(signature)
        raise UnimplementedError, "map_fn gives dense tensors only; try Dataset#ragged_batch"
      end

      specs = Dispatch::Structure.map(signature) do |leaf|
        leaf.is_a?(TensorSpec) ? leaf : TensorSpec.new(nil, leaf)
      end
      Functions::RowLoop.new(rows).run([], specs) { |nothing, row| [nothing, fn.call(row)] }
    end

    # Folds the rows of `elems` as `inject` does, and stacks every value on the way.
    #
    # The lambda `fn` gets the value so far and a row, and gives the next value in the same
    # structure, dtypes and shapes. Without an `initializer:`, the first row is the first value.
    # With `reverse:` it starts at the last row, and each value keeps the place of its row.
    #
    # @example
    #   Tf.scan(->(sum, x) { sum + x }, [1, 2, 3])                # => [1, 3, 6]
    #   Tf.scan(->(sum, x) { sum + x }, [1, 2, 3], reverse: true) # => [6, 5, 3]
    #   Tf.scan(->(most, x) { Tf.maximum(most, x) }, [1, 7, 3], initializer: 5) # => [5, 7, 7]
    def scan(fn, elems, initializer: nil, reverse: false)
      invalid!("scan needs a lambda for fn") unless callable?(fn)

      Loading.load(:transforms)
      Functions::Scan.new(fn).run(Dispatch::Tuples.tensors(elems), initializer, reverse)
    end
  end
end
