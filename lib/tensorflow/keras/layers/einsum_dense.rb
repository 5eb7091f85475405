# frozen_string_literal: true

require_relative "einsum_equation"

module TensorFlow
  module Keras
    module Layers
      # A dense layer whose product with the kernel is any `einsum`.
      #
      # @example
      #   layer = Tf::Keras::Layers::EinsumDense.new("abc,cde->abde", [nil, 2, 3], bias_axes: "de")
      #   layer.call(Tf.ones([1, 5, 4])).shape # => [1, 5, 2, 3]
      #   layer.kernel.shape # => [4, 2, 3]
      class EinsumDense < Layer
        Declaration.write(self) do
          equation = lambda do |text, checks|
            valid = EinsumEquation.valid?(text)
            valid ? text : checks.refuse(text, 'like "ab,bc->ac" or "...b,bc->...c"')
          end
          labels = lambda do |text, checks|
            valid = text.nil? || text.to_s.match?(/\A[a-zA-Z]+\z/)
            valid ? text&.to_s : checks.refuse(text, "letters of the equation")
          end
          shape = ->(sizes, checks) { [*sizes].map { |size| size && checks.count(size) } }
          settings equation:, output_shape: shape, activation: :activation, bias_axes: labels,
                   kernel_initializer: :initializer, bias_initializer: :initializer,
                   kernel_regularizer: :regularizer, bias_regularizer: :regularizer,
                   kernel_constraint: :constraint, bias_constraint: :constraint
        end

        def initialize(equation, output_shape, activation: nil, bias_axes: nil,
                       kernel_initializer: "glorot_uniform", bias_initializer: "zeros",
                       kernel_regularizer: nil, bias_regularizer: nil, kernel_constraint: nil,
                       bias_constraint: nil, **options)
          super(equation:, output_shape:, activation:, bias_axes:, kernel_initializer:,
                bias_initializer:, kernel_regularizer:, bias_regularizer:, kernel_constraint:,
                bias_constraint:, **options)
        end

        # The axes of the input, the kernel and the output, such as `"ab,bc->ac"`. The input and
        # the output may both start with `...`, or both end with it.
        def equation = State.of(self)[:equation]

        # The sizes of the output's axes, without the batch and `...`. nil takes the input's size.
        def output_shape = State.of(self)[:output_shape]

        # The function that it applies to its result: a name or a callable.
        def activation = State.of(self)[:activation]

        # The letters of the output's axes that have a bias, or nil for no bias.
        def bias_axes = State.of(self)[:bias_axes]

        # What gives the kernel its first values.
        def kernel_initializer = State.of(self)[:kernel_initializer]

        # What gives the bias its first values.
        def bias_initializer = State.of(self)[:bias_initializer]

        # The penalty on the kernel, or nil.
        def kernel_regularizer = State.of(self)[:kernel_regularizer]

        # The penalty on the bias, or nil.
        def bias_regularizer = State.of(self)[:bias_regularizer]

        # The limit on the kernel, or nil.
        def kernel_constraint = State.of(self)[:kernel_constraint]

        # The limit on the bias, or nil.
        def bias_constraint = State.of(self)[:bias_constraint]

        # The second operand of the equation, once it is built.
        attr_reader :kernel

        # The weight that it adds to the product, once it is built, or nil.
        attr_reader :bias

        # Makes the kernel and the bias.
        def build(input_shape)
          shapes = EinsumEquation.new(equation, input_shape, output_shape)
          State.of(self).extras[:rank] = input_shape.size
          @kernel = add_weight(name: "kernel", shape: shapes.kernel_shape,
                               initializer: Initializers.with_fans(kernel_initializer, shapes.fans),
                               regularizer: kernel_regularizer, constraint: kernel_constraint)
          return unless bias_axes

          @bias = add_weight(name: "bias", shape: shapes.bias_shape(bias_axes),
                             initializer: bias_initializer, regularizer: bias_regularizer,
                             constraint: bias_constraint)
        end

        # Takes inputs of the rank that it was built for.
        def call(inputs)
          x = Backend.floats(inputs)
          rank = State.of(self).extras[:rank]
          if x.shape && x.shape.size != rank
            Backend.invalid!("it was built for inputs of rank #{rank}, got shape #{x.shape}")
          end

          y = Tf.einsum(equation, x, @kernel)
          Backend.activate(@bias ? y + @bias : y, activation)
        end
      end
    end
  end
end
