# frozen_string_literal: true

# Reading and changing shapes.
module TensorFlow
  define_ops "input, shape", broadcast_to: :BroadcastTo
  define_ops "input, multiples", tile: :Tile
  define_ops "input, shift, axis", roll: :Roll
  define_ops "tensor, shape", reshape: :Reshape
  define_ops "tensor, axis", reverse: :ReverseV2
  define_ops "shape_x, shape_y", broadcast_dynamic_shape: :BroadcastArgs
  define_ops "indices, dims", unravel_index: :UnravelIndex

  class << self
    def shape(input, out_type: nil) = op(:Shape, input, out_type:)
    def shape_n(input, out_type: :int32) = op(:ShapeN, input, out_type:)
    def size(input, out_type: nil) = op(:Size, input, out_type:)
    def rank(input) = op(:Rank, input)
    def ensure_shape(x, shape) = op(:EnsureShape, x, shape:)
    def expand_dims(input, axis) = op(:ExpandDims, input, axis)
    def squeeze(input, axis: nil) = op(:Squeeze, input, squeeze_dims: axis && known_integers(axis, "axis"))

    # Reverses the axes by default.
    def transpose(a, perm: nil, conjugate: false)
      a = tensor(a)
      perm ||= a.shape ? a.shape.each_index.to_a.reverse : range(rank(a) - 1, -1, -1)
      op(conjugate && complex?(a) ? :ConjugateTranspose : :Transpose, a, perm)
    end

    def pad(tensor, paddings, mode: "CONSTANT", constant_values: 0)
      mode = option(mode, "mode", "CONSTANT", "REFLECT", "SYMMETRIC")
      return op(:MirrorPad, tensor, paddings, mode:) unless mode == "CONSTANT"

      constant_values.eql?(0) ? op(:Pad, tensor, paddings) : op(:PadV2, tensor, paddings, constant_values)
    end

    def repeat(input, repeats, axis: nil)
      input = axis.nil? || tensor(input).shape == [] ? reshape(input, [-1]) : tensor(input)
      axis = axis_in(axis || 0, rank_of(input))
      repeats = cast(ranked(repeats, 0..1, "repeats"), :int32)
      check(repeats >= 0, "repeats must not be negative")
      ends = cumsum(broadcast_to(repeats, [dims(input)[axis]]))
      gather(input, searchsorted(ends, range(reduce_sum(ends[-1..])), side: :right), axis:)
    end

    def reverse_sequence(input, seq_lengths, seq_axis: nil, batch_axis: nil)
      op(:ReverseSequence, input, seq_lengths, seq_dim: seq_axis, batch_dim: batch_axis)
    end
  end
end
