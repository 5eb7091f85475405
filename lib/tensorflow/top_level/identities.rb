# frozen_string_literal: true

# The functions that pass their input on unchanged.
module TensorFlow
  class << self
    # A tensor with the same values. Use it to name a node of a graph, or to copy a tensor to the
    # device of a `Tf.device` block.
    #
    # @example
    #   Tf::Graph.new.as_default { Tf.identity([1, 2], name: "result") }.name # => "result:0"
    def identity(input) = op(:Identity, input)

    # As `identity`, for an Array of tensors, whose dtypes may differ.
    #
    # @example
    #   Tf.identity_n([1, "a"]) # => [1, "a"]
    def identity_n(input) = op(:IdentityN, input)

    # The same values, which gradients treat as constants.
    #
    # @example
    #   x = Tf::Variable.new(3.0)
    #   tape = Tf::GradientTape.new
    #   tape.gradient(tape.record { x * Tf.stop_gradient(x) }, x) # => 3.0
    def stop_gradient(input) = op(:StopGradient, input)

    # The same values, with a promise to TensorFlow's runtime that they never change.
    def guarantee_const(input) = op(:GuaranteeConst, input)
  end
end
