# frozen_string_literal: true

require_relative "optimizer"

module TensorFlow
  module Keras
    module Optimizers
      # Scales each gradient by the size of the recent steps over that of the recent gradients.
      class Adadelta < Optimizer
        Declaration.write(self) do
          settings learning_rate: :learning_rate, rho: 0..1, epsilon: (0..)
        end

        # The rate is a number, a schedule, or a lambda of the step.
        def initialize(learning_rate: 0.001, rho: 0.95, epsilon: 1e-7, **options) = super

        # How much of their old values the running means keep at each step.
        def rho = State.of(self)[:rho]

        # A small number that keeps both sizes above zero.
        def epsilon = State.of(self)[:epsilon]

        private

        def slot_groups = [%i[accumulated_grad accumulated_delta_var]]

        def update(variable, gradient, rate, slots)
          gradients = Slots.average(slots[:accumulated_grad], Math.square(gradient), rho)
          steps = slots[:accumulated_delta_var]
          change = gradient * Math.sqrt(steps + epsilon) / Math.sqrt(gradients + epsilon)
          Slots.average(steps, Math.square(change), rho)
          variable.assign_sub(change * rate)
        end
      end
    end
  end
end
