# frozen_string_literal: true

require_relative "learned_normalization"

module TensorFlow
  module Keras
    module Layers
      # Normalises each feature over the batch while training. Otherwise, and when frozen, it uses
      # the moving statistics that training has gathered.
      #
      # @example
      #   layer = Tf::Keras::Layers::BatchNormalization.new(momentum: 0.5, epsilon: 0)
      #   layer.call([[1], [3]], training: true) # => [[-1.0], [1.0]]
      #   layer.moving_mean # => [1.0]
      class BatchNormalization < LearnedNormalization
        Declaration.write(self) do
          settings momentum: :any
          keyword_settings moving_mean_initializer: :initializer,
                           moving_variance_initializer: :initializer
          fixed synchronized: false, renorm: false
          ignored :renorm_clipping, :renorm_momentum
        end

        def initialize(axis: -1, momentum: 0.99, epsilon: 0.001, center: true, scale: true,
                       beta_initializer: "zeros", gamma_initializer: "ones",
                       moving_mean_initializer: "zeros", moving_variance_initializer: "ones",
                       beta_regularizer: nil, gamma_regularizer: nil, beta_constraint: nil,
                       gamma_constraint: nil, **options)
          super
        end

        # How much of its old value a moving statistic keeps at each step.
        def momentum = State.of(self)[:momentum]

        # What gives `moving_mean` its first values.
        def moving_mean_initializer = State.of(self)[:moving_mean_initializer]

        # What gives `moving_variance` its first values.
        def moving_variance_initializer = State.of(self)[:moving_variance_initializer]

        # The mean of each feature over recent batches, once it is built.
        attr_reader :moving_mean

        # The variance of each feature over recent batches, once it is built.
        attr_reader :moving_variance

        # Makes `gamma`, `beta` and the moving statistics.
        def build(input_shape)
          super
          shape = Axes.new(axis, input_shape.size).weight_shape(input_shape)
          @moving_mean = add_weight(name: "moving_mean", shape:, trainable: false,
                                    initializer: moving_mean_initializer)
          @moving_variance = add_weight(name: "moving_variance", shape:, trainable: false,
                                        initializer: moving_variance_initializer)
        end

        # In training, it also moves the statistics towards those of this batch.
        def call(inputs, training: false)
          x = Backend.floats(inputs)
          axes = Axes.of(x, axis)
          moving = [@moving_mean, @moving_variance]
          if training && trainable?
            moments = NN.moments(x, axes.others, keepdims: true)
            CallContext.current.update { MovingAverages.update(moving, moments, momentum) }
          else
            moments = moving.map { |statistic| axes.align(statistic) }
          end
          offset, factor = [@beta, @gamma].map { |weight| weight && axes.align(weight) }
          NN.batch_normalization(x, *moments, offset, factor, epsilon)
        end

        # Variables that follow a series of values.
        module MovingAverages
          def self.update(variables, values, momentum)
            variables.zip(values) do |variable, value|
              latest = Tf.reshape(value, variable.shape)
              variable.assign((variable * momentum) + (latest * (1.0 - momentum)))
            end
          end
        end
        private_constant :MovingAverages
      end
    end
  end
end
