# frozen_string_literal: true

module TensorFlow
  module Keras
    module Optimizers
      # Learning rates that follow the step. Any lambda from the step, an int64 tensor, to a rate is one.
      module Schedules
        extend Catalog

        # A subclass defines `rate(step)`, where the step is a float tensor.
        class LearningRateSchedule
          include Configurable

          ignored :name

          def initialize(*arguments, **options) = configure(arguments, options)

          # The rate at a step.
          def call(step) = rate(Tf.cast(step, :float))

          private

          def setting(name, value) = name == :decay_steps ? number(name, value, Float::MIN..) : value
          def periods(step) = staircase ? Math.floor(step / decay_steps) : step / decay_steps
        end

        # Multiplies by `decay_rate` every `decay_steps`.
        class ExponentialDecay < LearningRateSchedule
          settings :initial_learning_rate, :decay_steps, :decay_rate, staircase: false

          private

          def rate(step) = (decay_rate.to_f**periods(step)) * initial_learning_rate
        end

        # Divides by 1 + `decay_rate` times the periods passed.
        class InverseTimeDecay < LearningRateSchedule
          settings :initial_learning_rate, :decay_steps, :decay_rate, staircase: false

          private

          def rate(step) = initial_learning_rate / ((periods(step) * decay_rate) + 1)
        end

        # Falls to `end_learning_rate` over `decay_steps`.
        class PolynomialDecay < LearningRateSchedule
          settings :initial_learning_rate, :decay_steps, end_learning_rate: 0.0001, power: 1.0, cycle: false

          private

          def rate(step)
            span = cycle ? Math.maximum(Math.ceil(step / decay_steps), 1) * decay_steps : decay_steps
            remaining = (1 - (Math.minimum(step, span) / span))**power
            (remaining * (initial_learning_rate - end_learning_rate)) + end_learning_rate
          end
        end

        # `values[i]` up to and including `boundaries[i]`.
        class PiecewiseConstantDecay < LearningRateSchedule
          settings :boundaries, :values

          def initialize(...)
            super
            refuse(:values, values, "one longer than boundaries") unless values.size == boundaries.size + 1
          end

          private

          def rate(step) = Tf.gather(values.map(&:to_f), Math.reduce_sum(Tf.cast(step > boundaries, :int32)))
        end

        # Half a cosine wave, after an optional linear warm-up.
        class CosineDecay < LearningRateSchedule
          settings :initial_learning_rate, :decay_steps, alpha: 0.0
          keyword_settings warmup_target: nil, warmup_steps: 0

          private

          def rate(step)
            return decayed(step) * initial_learning_rate unless warmup_target

            warming = (step / [warmup_steps, 1].max * (warmup_target - initial_learning_rate)) + initial_learning_rate
            Tf.where(step < warmup_steps, warming, decayed(step - warmup_steps) * warmup_target)
          end

          def decayed(step)
            angle = Math.minimum(step, decay_steps) / decay_steps * ::Math::PI
            ((Math.cos(angle) + 1) * (0.5 * (1 - alpha))) + alpha
          end
        end

        def self.abstract = %i[LearningRateSchedule]
        private_class_method :abstract
      end
    end
  end
end
