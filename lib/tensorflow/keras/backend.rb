# frozen_string_literal: true

module TensorFlow
  module Keras
    # Small operations on tensors that the maths of layers, losses and metrics is written in. They
    # are functions of a module, so that they take no names from a subclass.
    module Backend
      extend Dispatch::Support

      # Keras's bound on probabilities and divisors.
      EPSILON = 1e-7

      public_class_method :as_rows, :axis_in, :brief, :cast_to, :check, :dims, :float?,
                          :floor_div, :greater_of, :invalid!, :op, :product, :rank_of, :shape_of,
                          :tensor

      class << self
        # As a float32 tensor.
        def floats(x) = cast_to(x, :float)

        # Tells a trace those of the dimensions that are Integers, where an op would lose them.
        def with_dims(x, sizes) = Tf.ensure_shape(x, sizes.map { _1 if _1.is_a?(Integer) })

        # `activation` is a name or a callable.
        def activate(x, activation) = Activations.get(activation).call(x)
      end
    end
    private_constant :Backend
  end
end
