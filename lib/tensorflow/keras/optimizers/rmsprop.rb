# frozen_string_literal: true

require_relative "optimizer"

module TensorFlow
  module Keras
    module Optimizers
      # Divides each gradient by its running root mean square.
      class RMSprop < Optimizer
        Declaration.write(self) do
          settings learning_rate: :learning_rate, rho: 0..1, momentum: 0..1,
                   epsilon: :optional_amount, centered: :any
        end

        # The rate is a number, a schedule, or a lambda of the step.
        def initialize(learning_rate: 0.001, rho: 0.9, momentum: 0.0, epsilon: 1e-7,
                       centered: false, **options)
          super
        end

        # How much of its old value the running mean keeps at each step.
        def rho = State.of(self)[:rho]

        # How much of the last step carries over to the next.
        def momentum = State.of(self)[:momentum]

        # A small number that keeps the divisor above zero.
        def epsilon = State.of(self)[:epsilon]

        # Whether it divides by the gradient's running standard deviation instead.
        def centered = State.of(self)[:centered]

        private

        def slot_groups
          groups = [%i[velocity]]
          groups << %i[momentum] unless momentum.zero?
          groups << %i[average_gradient] if centered
          groups
        end

        def update(variable, gradient, rate, slots)
          spread = Slots.average(slots[:velocity], Math.square(gradient), rho)
          spread -= Math.square(Slots.average(slots[:average_gradient], gradient, rho)) if centered
          change = gradient * rate / Math.sqrt(spread + epsilon)
          unless momentum.zero?
            carried = slots[:momentum] * momentum
            change = Slots.assign(slots[:momentum], carried + change)
          end
          variable.assign_sub(change)
        end
      end
    end
  end
end
