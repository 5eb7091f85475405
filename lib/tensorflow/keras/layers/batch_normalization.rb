# frozen_string_literal: true

require_relative "learned_normalization"
require_relative "moving_averages"
require_relative "renormalization"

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
                           moving_variance_initializer: :initializer, renorm: :flag,
                           renorm_clipping: Renormalization.method(:limits),
                           renorm_momentum: :optional_amount, synchronized: :flag
          omitted_when_off :renorm, :renorm_clipping, :renorm_momentum, :synchronized
        end

        # `renorm_clipping:` and `renorm_momentum:` count only with `renorm: true`.
        def initialize(axis: -1, momentum: 0.99, epsilon: 0.001, center: true, scale: true,
                       beta_initializer: "zeros", gamma_initializer: "ones",
                       moving_mean_initializer: "zeros", moving_variance_initializer: "ones",
                       beta_regularizer: nil, gamma_regularizer: nil, beta_constraint: nil,
                       gamma_constraint: nil, renorm: false, renorm_clipping: nil,
                       renorm_momentum: 0.99, synchronized: false, **options)
          renorm_clipping = renorm_momentum = nil unless renorm
          super
        end

        # How much of its old value a moving statistic keeps at each step.
        def momentum = State.of(self)[:momentum]

        # What gives `moving_mean` its first values.
        def moving_mean_initializer = State.of(self)[:moving_mean_initializer]

        # What gives `moving_variance` its first values.
        def moving_variance_initializer = State.of(self)[:moving_variance_initializer]

        # Whether training corrects each batch's statistics towards those of recent batches, which
        # helps with small batches. It then has three more weights.
        def renorm = State.of(self)[:renorm] || false

        # The limits on that correction, or nil: `"rmin"` and `"rmax"` for its factor, and `"dmax"`
        # for the size of its offset.
        def renorm_clipping = State.of(self)[:renorm_clipping]

        # The momentum of the statistics that it corrects towards, or nil without `renorm`.
        def renorm_momentum = State.of(self)[:renorm_momentum]

        # Whether the statistics must be those of the whole batch. In one process they always are.
        # Workers do not share theirs, so distributed training refuses it.
        def synchronized = State.of(self)[:synchronized] || false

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
          Renormalization.add_weights(self, shape) if State.of(self)[:renorm]
        end

        # In training, it also moves the statistics towards those of this batch. Masked steps
        # have no part in them.
        def call(inputs, training: false, mask: nil)
          x = Backend.floats(inputs)
          Masks.check_steps(x, mask) if mask
          axes = Axes.of(x, axis)
          moving = [@moving_mean, @moving_variance]
          learning = training && trainable?
          moments = learning ? Batch.moments(self, x, axes, mask) : axes.align_all(moving)
          offset, factor = axes.align_all([@beta, @gamma])
          if learning && State.of(self)[:renorm]
            offset, factor = Renormalization.correct(self, axes, moments, offset, factor)
            CallContext.current.update { Renormalization.update(self, *moments) }
          elsif learning
            CallContext.current.update { MovingAverages.update(moving, moments, momentum) }
          end
          NN.batch_normalization(x, *moments, offset, factor, epsilon)
        end

        # The statistics of one batch.
        module Batch
          def self.moments(layer, x, axes, mask)
            if State.of(layer)[:synchronized] && CallContext.current.distributed?
              raise UnimplementedError,
                    "#{layer.name}: synchronized: true is not implemented for distributed training"
            end

            mask ? masked_moments(x, axes, mask) : NN.moments(x, axes.others, keepdims: true)
          end

          def self.masked_moments(x, axes, mask)
            total = lambda { |y|
              Math.reduce_sum(Masks.fill(y, mask), axis: axes.others, keepdims: true)
            }
            count = total.call(Tf.ones_like(x)) + Backend::EPSILON
            mean = total.call(x) / count
            [mean, total.call(Math.square(Masks.fill(x - mean, mask))) / count]
          end
        end
        private_constant :Batch
      end
    end
  end
end
