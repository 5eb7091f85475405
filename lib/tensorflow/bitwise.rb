# frozen_string_literal: true

module TensorFlow
  # Python's tf.bitwise.
  module Bitwise
    extend Functions::Namespace

    functions do
      define_ops "x", invert: :Invert
      define_ops "x, y", bitwise_and: :BitwiseAnd, bitwise_or: :BitwiseOr, bitwise_xor: :BitwiseXor,
                         left_shift: :LeftShift, right_shift: :RightShift
    end
  end
end
