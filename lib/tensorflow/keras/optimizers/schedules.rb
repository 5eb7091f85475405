# frozen_string_literal: true

module TensorFlow
  module Keras
    module Optimizers
      # Learning rates that follow the step. Any lambda from the step, an int64 tensor, to a rate is
      # one too.
      module Schedules
        # A schedule, from a config. A lambda or nil is given back as it is.
        def self.get(identifier) = Catalog.new(self).get(identifier)

        # What the built-in ones share. A subclass defines `rate(step)`, where the step is a float
        # tensor.
        class LearningRateSchedule
          include Configurable
          extend Constructible

          Declaration.write(self) do
            unlisted
            ignored :name
          end

          # A built-in subclass passes its settings on to this.
          def initialize(**settings) = State.configure(self, settings)

          # The rate at a step.
          def call(step) = rate(Tf.cast(step, :float))
        end

        # Those that fall from a first rate.
        class Decay < LearningRateSchedule
          Declaration.write(self) do
            settings initial_learning_rate: :any, decay_steps: (Float::MIN..)
          end

          # The rate at step 0.
          def initial_learning_rate = State.of(self)[:initial_learning_rate]

          # How many steps one period of the decay has.
          def decay_steps = State.of(self)[:decay_steps]
        end

        # Those that fall by some amount in each period.
        class PeriodicDecay < Decay
          Declaration.write(self) { settings decay_rate: :any, staircase: :any }

          def initialize(initial_learning_rate, decay_steps, decay_rate, staircase: false,
                         **options)
            super(initial_learning_rate:, decay_steps:, decay_rate:, staircase:, **options)
          end

          # How strongly each period changes the rate.
          def decay_rate = State.of(self)[:decay_rate]

          # Whether the rate changes only at the end of each period.
          def staircase = State.of(self)[:staircase]

          private

          def periods(step) = staircase ? Math.floor(step / decay_steps) : step / decay_steps
        end
        private_constant :Decay, :PeriodicDecay

        # Multiplies the rate by `decay_rate` in each period.
        #
        # @example
        #   Tf::Keras::Optimizers::Schedules::ExponentialDecay.new(1.0, 10, 0.5).call(20) # => 0.25
        class ExponentialDecay < PeriodicDecay
          private

          def rate(step) = (decay_rate.to_f**periods(step)) * initial_learning_rate
        end

        # Divides the first rate by `1 + decay_rate * periods`.
        class InverseTimeDecay < PeriodicDecay
          private

          def rate(step) = initial_learning_rate / ((periods(step) * decay_rate) + 1)
        end

        # Falls to `end_learning_rate` over `decay_steps`.
        class PolynomialDecay < Decay
          Declaration.write(self) { settings end_learning_rate: :any, power: :any, cycle: :any }

          def initialize(initial_learning_rate, decay_steps, end_learning_rate: 0.0001, power: 1.0,
                         cycle: false, **options)
            super(initial_learning_rate:, decay_steps:, end_learning_rate:, power:, cycle:,
                  **options)
          end

          # The rate at the end of the decay.
          def end_learning_rate = State.of(self)[:end_learning_rate]

          # The exponent of the curve, which is straight at 1.
          def power = State.of(self)[:power]

          # Whether the decay is stretched by another `decay_steps` each time that it ends.
          def cycle = State.of(self)[:cycle]

          private

          def rate(step)
            span = decay_steps
            span *= Math.maximum(Math.ceil(step / decay_steps), 1) if cycle
            remaining = (1 - (Math.minimum(step, span) / span))**power
            (remaining * (initial_learning_rate - end_learning_rate)) + end_learning_rate
          end
        end

        # Half a cosine wave down, after an optional straight warm-up.
        class CosineDecay < Decay
          Declaration.write(self) do
            settings alpha: :any
            keyword_settings warmup_target: :any, warmup_steps: :any
          end

          def initialize(initial_learning_rate, decay_steps, alpha: 0.0, warmup_target: nil,
                         warmup_steps: 0, **options)
            super(initial_learning_rate:, decay_steps:, alpha:, warmup_target:, warmup_steps:,
                  **options)
          end

          # The share of the rate that is left at the end.
          def alpha = State.of(self)[:alpha]

          # The rate at which the warm-up ends and the decay starts, or nil for no warm-up.
          def warmup_target = State.of(self)[:warmup_target]

          # How many steps the warm-up takes.
          def warmup_steps = State.of(self)[:warmup_steps]

          private

          def rate(step)
            return decayed(step) * initial_learning_rate unless warmup_target

            progress = step / [warmup_steps, 1].max
            warming = (progress * (warmup_target - initial_learning_rate)) + initial_learning_rate
            Tf.where(step < warmup_steps, warming, decayed(step - warmup_steps) * warmup_target)
          end

          def decayed(step)
            angle = Math.minimum(step, decay_steps) / decay_steps * ::Math::PI
            ((Math.cos(angle) + 1) * (0.5 * (1 - alpha))) + alpha
          end
        end

        # Holds `values[i]` up to and including step `boundaries[i]`, and the last value from then
        # on.
        #
        # @example
        #   schedule = Tf::Keras::Optimizers::Schedules::PiecewiseConstantDecay.new([9], [4, 2])
        #   [schedule.call(9), schedule.call(10)] # => [4.0, 2.0]
        class PiecewiseConstantDecay < LearningRateSchedule
          Declaration.write(self) { settings boundaries: :any, values: :any }

          def initialize(boundaries, values, **options)
            super(boundaries:, values:, **options)
            return if values.size == boundaries.size + 1

            Checks.new(self.class, :values).refuse(values, "one longer than boundaries")
          end

          # The steps after which the rate changes.
          def boundaries = State.of(self)[:boundaries]

          # The rates, one more than there are boundaries.
          def values = State.of(self)[:values]

          private

          def rate(step)
            passed = Math.reduce_sum(Tf.cast(step > boundaries, :int32))
            Tf.gather(values.map(&:to_f), passed)
          end
        end
      end
    end
  end
end
