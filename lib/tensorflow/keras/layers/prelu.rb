# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # Keeps what is positive, and multiplies what is negative by a learned slope, `alpha`.
      #
      # @example
      #   layer = Tf::Keras::Layers::PReLU.new(alpha_initializer: :ones)
      #   layer.call([[-2, 3]]) # => [[-2.0, 3.0]]
      class PReLU < Layer
        Declaration.write(self) do
          settings alpha_initializer: :initializer, alpha_regularizer: :regularizer,
                   alpha_constraint: :constraint,
                   shared_axes: ->(axes, checks) { axes && Array(axes).map { checks.count(_1) } }
          passes_masks
        end

        def initialize(alpha_initializer: "Zeros", alpha_regularizer: nil, alpha_constraint: nil,
                       shared_axes: nil, **options)
          super(alpha_initializer:, alpha_regularizer:, alpha_constraint:, shared_axes:, **options)
        end

        # What gives `alpha` its first values.
        def alpha_initializer = State.of(self)[:alpha_initializer]

        # The penalty on `alpha`, or nil.
        def alpha_regularizer = State.of(self)[:alpha_regularizer]

        # The limit on `alpha`, or nil.
        def alpha_constraint = State.of(self)[:alpha_constraint]

        # The axes along which one slope serves, or nil. The batch is axis 0.
        def shared_axes = State.of(self)[:shared_axes]

        # The slopes, once it is built: the shape of a sample, with 1 for each shared axis.
        attr_reader :alpha

        # Makes `alpha`.
        def build(input_shape)
          if shared_axes&.any? { |axis| axis >= input_shape.size }
            Backend.invalid!("shared_axes #{shared_axes} do not fit shape #{input_shape.inspect}")
          end

          shape = (1...input_shape.size).map { shared_axes&.include?(_1) ? 1 : input_shape[_1] }
          @alpha = add_weight(name: "alpha", shape:, initializer: alpha_initializer,
                              regularizer: alpha_regularizer,
                              constraint: State.of(self)[:alpha_constraint])
        end

        # Gives a tensor of the input's shape.
        def call(inputs)
          x = Backend.floats(inputs)
          NN.relu(x) - (@alpha * NN.relu(-x))
        end
      end
    end
  end
end
