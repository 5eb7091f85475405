# frozen_string_literal: true

require_relative "wrapping"

module TensorFlow
  module Keras
    module Layers
      # One call of TimeDistributed.
      class EachStep
        class << self
          # Whether the layer may do something else when it gets all steps as one batch.
          def sees_batch?(layer)
            State.of(layer).all_layers.any? do |own|
              next true if own in BatchNormalization | ActivityRegularization

              stateful?(own) || own.activity_regularizer || !Declaration.known_maths?(own)
            end
          end

          def stateful?(layer) = layer.is_a?(Recurrent) && State.of(layer)[:stateful]
        end

        def initialize(layer, inputs, mask)
          @layer = layer
          @x = inputs
          mask &&= checked_mask(Backend.tensor(mask))
          @mask = mask if Wrapping.takes_mask?(layer)
        end

        def run
          return one_by_one if @x.shape[1] && EachStep.sees_batch?(@layer)

          if State.of(@layer).all_layers.any? { |layer| EachStep.stateful?(layer) }
            Backend.invalid!("a stateful layer needs a known number of steps")
          end

          all_at_once
        end

        private

        def checked_mask(mask)
          return mask if Dispatch::Shapes.compatible?(mask.shape.first(2), @x.shape.first(2))

          Backend.invalid!("the mask must start with [batch, steps], here #{@x.shape.first(2)}, " \
                           "got shape #{mask.shape}")
        end

        def one_by_one
          masks = @mask ? Tf.unstack(@mask, axis: 1) : []
          Tf.stack(Tf.unstack(@x, axis: 1).zip(masks).map { |x, mask| apply(x, mask) }, axis: 1)
        end

        def all_at_once
          y = apply(fold(@x), @mask && fold(@mask))
          reshape(y, Backend.dims(@x).first(2) + Backend.dims(y).drop(1))
        end

        def fold(x)
          batch, steps, *others = Backend.dims(x)
          reshape(x, [Backend.product([batch, steps]), *others])
        end

        def reshape(x, sizes) = Backend.with_dims(Tf.reshape(x, sizes), sizes)

        def apply(x, mask)
          y = mask ? @layer.call(x, mask:) : @layer.call(x)
          return y unless Dispatch::Structure.container?(y)

          Backend.invalid!("#{@layer.name} must give one tensor for a step, and gives several")
        end
      end
      private_constant :EachStep
    end
  end
end
