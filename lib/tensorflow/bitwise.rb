# frozen_string_literal: true

module TensorFlow
  # Operations on the bits of each element of integer tensors, as in Python's `tf.bitwise`.
  # Operands broadcast and share one dtype. For bool tensors, see `Tf::Math.logical_and` and its
  # kin.
  module Bitwise
    extend Functions::Namespace

    functions { require_relative "bitwise/operators" }
  end
end
