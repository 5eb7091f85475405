# frozen_string_literal: true

require_relative "optimizer"

module TensorFlow
  module Keras
    module Optimizers
      # Gradient descent, with optional momentum.
      class SGD < Optimizer
        Declaration.write(self) do
          settings learning_rate: :learning_rate, momentum: 0..1, nesterov: :any
        end

        # The rate is a number, a schedule, or a lambda of the step.
        def initialize(learning_rate: 0.01, momentum: 0.0, nesterov: false, **options) = super

        # How much of the last step carries over to the next.
        def momentum = State.of(self)[:momentum]

        # Whether the step looks ahead along the momentum.
        def nesterov = State.of(self)[:nesterov]

        private

        def slot_groups = momentum.zero? ? [] : [%i[momentum]]

        def update(variable, gradient, rate, slots)
          if RowSteps.rows?(variable)
            variable.assign_sub(gradient * rate)
          elsif momentum.zero?
            Backend.op(:ResourceApplyGradientDescent, variable, rate, gradient)
          else
            Backend.op(:ResourceApplyKerasMomentum, variable, slots[:momentum], rate, gradient,
                       momentum, use_nesterov: nesterov ? true : false)
          end
        end
      end
    end
  end
end
