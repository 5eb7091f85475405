# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # Computes `activation(x . kernel + bias)` along the last axis.
      #
      # @example
      #   layer = Tf::Keras::Layers::Dense.new(1, kernel_initializer: :ones)
      #   layer.call([[1, 2], [3, 4]]) # => [[3.0], [7.0]]
      class Dense < Layer
        Declaration.write(self) do
          settings units: :count, activation: :activation, use_bias: :any,
                   kernel_initializer: :initializer, bias_initializer: :initializer,
                   kernel_regularizer: :regularizer, bias_regularizer: :regularizer
          keyword_settings kernel_constraint: :constraint, bias_constraint: :constraint
          suits_xla
          passes_masks
        end

        def initialize(units, activation: nil, use_bias: true, kernel_initializer: "glorot_uniform",
                       bias_initializer: "zeros", kernel_regularizer: nil, bias_regularizer: nil,
                       kernel_constraint: nil, bias_constraint: nil, **options)
          super(units:, activation:, use_bias:, kernel_initializer:, bias_initializer:,
                kernel_regularizer:, bias_regularizer:, kernel_constraint:, bias_constraint:,
                **options)
        end

        # The size of the result's last axis.
        def units = State.of(self)[:units]

        # The function that it applies to its result: a name or a callable.
        def activation = State.of(self)[:activation]

        # Whether it adds a bias.
        def use_bias = State.of(self)[:use_bias]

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

        # The weight of shape `[features, units]`, once it is built.
        attr_reader :kernel

        # The weight of shape `[units]`, once it is built, or nil.
        attr_reader :bias

        # Makes the kernel and the bias.
        def build(input_shape)
          if input_shape.nil? || input_shape.size < 2
            Backend.invalid!("the input needs a batch dimension, got shape #{input_shape.inspect}")
          end

          @kernel = add_weight(name: "kernel", shape: [input_shape.last, units],
                               initializer: kernel_initializer, regularizer: kernel_regularizer,
                               constraint: State.of(self)[:kernel_constraint])
          return unless use_bias

          @bias = add_weight(name: "bias", shape: [units], initializer: bias_initializer,
                             regularizer: bias_regularizer,
                             constraint: State.of(self)[:bias_constraint])
        end

        # Takes `[batch, ..., features]`, and gives `[batch, ..., units]`.
        def call(inputs)
          Backend.activate(Backend.affine(Backend.floats(inputs), @kernel, @bias), activation)
        end
      end
    end
  end
end
