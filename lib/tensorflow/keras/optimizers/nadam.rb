# frozen_string_literal: true

require_relative "two_moments"

module TensorFlow
  module Keras
    module Optimizers
      # Nadam's momentum grows with the steps, and it keeps the product of all its values so far.
      class NadamState < OptimizerState
        WARM_UP = 0.96

        attr_reader :momentum_product

        def make_variables
          super
          @momentum_product = Variable.new(1.0, name: "momentum_product", trainable: false)
        end

        # At the present step, or so many `ahead` of it.
        def momentum(dtype, ahead = 0)
          step = Backend.cast_to(iterations, dtype) + ahead
          (1 - ((WARM_UP**step) * 0.5)) * self[:beta_1]
        end

        def step(...)
          super
          Slots.assign(@momentum_product, @momentum_product * momentum(:float))
        end

        # Keras makes the product after the slots.
        def variables_for(weights) = weights.empty? ? super : [*super, @momentum_product]
        def children = super.merge("momentum_product" => @momentum_product)
      end
      private_constant :NadamState

      # Adam with Nesterov's momentum: each step looks ahead along the running mean.
      class Nadam < TwoMoments
        Declaration.write(self) { state_class NadamState }

        private

        def update(variable, gradient, rate, slots)
          state = State.of(self)
          present, coming = [0, 1].map { |ahead| state.momentum(variable.dtype, ahead) }
          product = Backend.cast_to(state.momentum_product, variable.dtype) * present
          mean = Slots.average(slots[:momentum], gradient, beta_1)
          from_mean = mean * (coming / (1 - (product * coming)))
          from_gradient = gradient * ((1 - present) / (1 - product))
          direction = (from_mean + from_gradient) / root_mean_square(gradient, slots)
          variable.assign_sub(direction * rate)
        end
      end
    end
  end
end
