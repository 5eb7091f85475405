# frozen_string_literal: true

require_relative "accumulator_state"
require_relative "optimizer"

module TensorFlow
  module Keras
    module Optimizers
      # "Follow the regularized leader", for wide linear models. It works each weight out anew from
      # the sum of its gradients, so an L1 penalty leaves weights at exactly zero.
      class Ftrl < Optimizer
        Declaration.write(self) do
          state_class AccumulatorState
          settings learning_rate: :learning_rate, learning_rate_power: (..0),
                   initial_accumulator_value: (0..), l1_regularization_strength: (0..),
                   l2_regularization_strength: (0..), l2_shrinkage_regularization_strength: (0..),
                   beta: :number
        end

        # The rate is a number, a schedule, or a lambda of the step.
        def initialize(learning_rate: 0.001, learning_rate_power: -0.5,
                       initial_accumulator_value: 0.1, l1_regularization_strength: 0.0,
                       l2_regularization_strength: 0.0, l2_shrinkage_regularization_strength: 0.0,
                       beta: 0.0, **options)
          super
        end

        # A weight's own rate follows this power of the sum of its squared gradients. At 0 it is
        # fixed.
        def learning_rate_power = State.of(self)[:learning_rate_power]

        # What each sum of squares starts from.
        def initial_accumulator_value = State.of(self)[:initial_accumulator_value]

        # A weight stays at zero until the sum of its gradients is larger than this.
        def l1_regularization_strength = State.of(self)[:l1_regularization_strength]

        # The L2 penalty, which counts once over all steps.
        def l2_regularization_strength = State.of(self)[:l2_regularization_strength]

        # An L2 penalty that joins the gradient at every step.
        def l2_shrinkage_regularization_strength
          State.of(self)[:l2_shrinkage_regularization_strength]
        end

        # What is added to the divisor of each weight's own rate, to temper the first steps.
        def beta = State.of(self)[:beta]

        private

        def slot_groups = [%i[accumulator linear]]

        def update(variable, gradient, rate, slots)
          squares = slots[:accumulator].read_value
          grown = Slots.assign(slots[:accumulator], squares + Math.square(gradient))
          before, after = [squares, grown].map { |sum| sum**-learning_rate_power }
          pull = gradient + (variable * (2 * l2_shrinkage_regularization_strength))
          change = pull - (variable * (after - before) / rate)
          linear = Slots.assign(slots[:linear], slots[:linear] + change)
          variable.assign(minimum_at(linear, (after + beta) / rate))
        end

        # Where the penalized parabola with these coefficients is lowest.
        def minimum_at(linear, quadratic)
          l1 = l1_regularization_strength
          absorbed = Tf.clip_by_value(linear, -l1, l1)
          (absorbed - linear) / (quadratic + (2 * l2_regularization_strength))
        end
      end
    end
  end
end
