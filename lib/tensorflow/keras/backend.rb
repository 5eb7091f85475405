# frozen_string_literal: true

module TensorFlow
  module Keras
    # Small operations on tensors that the maths of layers, losses and metrics is written in. They
    # are functions of a module, so that they take no names from a subclass.
    module Backend
      extend Dispatch::Support

      # Keras's bound on probabilities and divisors.
      EPSILON = 1e-7
      # In fiber-local storage.
      FOR_LITE = :tensorflow_keras_for_lite

      public_class_method :as_rows, :axis_in, :brief, :cast_to, :check, :dims, :float?,
                          :floor_div, :greater_of, :invalid!, :op, :product, :rank_of, :shape_of,
                          :tensor

      class << self
        # As a float32 tensor.
        def floats(x) = cast_to(x, :float)

        # Tells a trace those of the dimensions that are Integers, where an op would lose them.
        def with_dims(x, sizes)
          shape = sizes.map { _1 if _1.is_a?(Integer) }
          return Tf.ensure_shape(x, shape) unless serving?

          # Lite has no op that checks a shape.
          reshape(x, shape.each_with_index.map { |size, axis| size || Tf.shape(x)[axis] })
        end

        # Sizes are Integers or tensors. LiteRT's fast kernels take a -1, but no computed size.
        def reshape(x, sizes)
          return Tf.reshape(x, sizes) unless for_lite?

          fixed, computed = sizes.partition { |size| size.is_a?(Integer) }
          return Tf.reshape(x, sizes) unless computed.one? && fixed.all?(&:positive?)

          Tf.reshape(x, sizes.map { |size| size.is_a?(Integer) ? size : -1 })
        end

        # Whether the running code is being traced to predict, perhaps for an export. Such a trace
        # takes the forms that convert to Lite and fuse there, though their gradients are slower.
        def serving?
          scope = Dispatch::Scope.current
          !scope.builder.nil? && scope.tapes.empty? && !Training::Step.tracing?
        end

        # What the block traces is only for the Lite converter.
        def for_lite(&) = Concurrency::FiberLocal.with(FOR_LITE, true, &)

        # Such a trace also takes forms that are slower on TensorFlow, or fail less clearly there.
        def for_lite? = Thread.current[FOR_LITE] && serving?

        # `x . matrix + bias` along the last axis. The bias may be nil.
        def affine(x, matrix, bias)
          # LiteRT's fast kernels take no reshape to sizes that are computed.
          as_is = x.num_dims == 2 || (x.num_dims && serving?)
          y = Linalg.matmul(as_is ? x : as_rows(x), matrix)
          y = NN.bias_add(y, bias) if bias
          as_is ? y : Tf.reshape(y, [*dims(x)[..-2], matrix.shape.last])
        end

        # `activation` is a name or a callable.
        def activate(x, activation) = Activations.get(activation).call(x)
      end
    end
    private_constant :Backend
  end
end
