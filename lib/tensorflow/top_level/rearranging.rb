# frozen_string_literal: true

# Moving, repeating and padding elements.
module TensorFlow
  class << self
    # `a` with its axes in another order: axis `i` of the result is axis `perm[i]` of `a`. By
    # default they are reversed. `conjugate:` also conjugates complex numbers.
    #
    # @example
    #   Tf.transpose([[1, 2], [3, 4]])                           # => [[1, 3], [2, 4]]
    #   Tf.transpose(Tf.zeros([2, 3, 4]), perm: [0, 2, 1]).shape # => [2, 4, 3]
    def transpose(a, perm: nil, conjugate: false)
      a = tensor(a)
      perm ||= a.shape ? a.shape.each_index.to_a.reverse : range(rank(a) - 1, -1, -1)
      op(conjugate && complex?(a) ? :ConjugateTranspose : :Transpose, a, perm)
    end

    # The elements in reverse order along some axes. `axis` is a list, even for one axis.
    #
    # @example
    #   Tf.reverse([[1, 2], [3, 4]], [1]) # => [[2, 1], [4, 3]]
    def reverse(tensor, axis) = op(:ReverseV2, tensor, axis)

    # Reverses the start of each sequence in a batch, and leaves the rest, such as padding, alone.
    #
    # `seq_lengths` says how many steps to reverse in each. `seq_axis:` is the axis of the steps,
    # and is required. `batch_axis:` is 0 by default.
    #
    # @example
    #   Tf.reverse_sequence([[1, 2, 0], [3, 4, 5]], [2, 3], seq_axis: 1) # => [[2, 1, 0], [5, 4, 3]]
    def reverse_sequence(input, seq_lengths, seq_axis: nil, batch_axis: nil)
      op(:ReverseSequence, input, seq_lengths, seq_dim: seq_axis, batch_dim: batch_axis)
    end

    # Moves the elements `shift` places towards the end of an axis. Those that fall off come back in
    # at the start. `shift` and `axis` may be lists of the same length.
    #
    # @example
    #   Tf.roll([1, 2, 3, 4], 1, 0) # => [4, 1, 2, 3]
    def roll(input, shift, axis) = op(:Roll, input, shift, axis)

    # Copies of the whole tensor, side by side. `multiples` says how many for each axis.
    #
    # @example
    #   Tf.tile([[1, 2]], [2, 2]) # => [[1, 2, 1, 2], [1, 2, 1, 2]]
    def tile(input, multiples) = op(:Tile, input, multiples)

    # Repeats each slice along an axis, in place. `repeats` is one count for all, or a count for
    # each. Without `axis:`, the input is flattened first.
    #
    # @example
    #   Tf.repeat([[1, 2]], 2)                 # => [1, 1, 2, 2]
    #   Tf.repeat([[1], [2]], [1, 2], axis: 0) # => [[1], [2], [2]]
    def repeat(input, repeats, axis: nil)
      as_vector = axis.nil? || tensor(input).shape == []
      input = as_vector ? reshape(input, [-1]) : tensor(input)
      axis = axis_in(axis || 0, rank_of(input))
      repeats = cast(ranked(repeats, 0..1, "repeats"), :int32)
      check(repeats >= 0, "repeats must not be negative")
      # Each slice fills a run of the result, and each position looks up which run it is in.
      run_ends = cumsum(broadcast_to(repeats, [dims(input)[axis]]))
      # The last end, or 0 if there are no runs.
      length = reduce_sum(run_ends[-1..])
      gather(input, searchsorted(run_ends, range(length), side: :right), axis:)
    end

    # Adds elements around a tensor. `paddings` has a pair for each axis: how many before, and how
    # many after.
    #
    # The mode `"CONSTANT"` adds the scalar `constant_values:`. `"REFLECT"` mirrors the tensor
    # without repeating its edge, and `"SYMMETRIC"` mirrors it with the edge.
    #
    # @example
    #   Tf.pad([1, 2, 3], [[1, 2]])                   # => [0, 1, 2, 3, 0, 0]
    #   Tf.pad([1, 2, 3], [[0, 2]], mode: :reflect)   # => [1, 2, 3, 2, 1]
    #   Tf.pad([1, 2, 3], [[0, 2]], mode: :symmetric) # => [1, 2, 3, 3, 2]
    def pad(tensor, paddings, mode: "CONSTANT", constant_values: 0)
      mode = option(mode, "mode", "CONSTANT", "REFLECT", "SYMMETRIC")
      return op(:MirrorPad, tensor, paddings, mode:) unless mode == "CONSTANT"
      return op(:Pad, tensor, paddings) if constant_values.eql?(0)

      op(:PadV2, tensor, paddings, constant_values)
    end
  end
end
