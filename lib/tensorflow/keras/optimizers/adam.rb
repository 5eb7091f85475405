# frozen_string_literal: true

require_relative "optimizer"

module TensorFlow
  module Keras
    module Optimizers
      # Steps along the running mean of the gradient, divided by its running root mean square.
      class Adam < Optimizer
        Declaration.write(self) do
          settings learning_rate: :learning_rate, beta_1: 0..1, beta_2: 0..1,
                   epsilon: :optional_amount, amsgrad: :any
        end

        # The rate is a number, a schedule, or a lambda of the step.
        def initialize(learning_rate: 0.001, beta_1: 0.9, beta_2: 0.999, epsilon: 1e-7,
                       amsgrad: false, **options)
          super
        end

        # How much of its old value the running mean keeps at each step.
        def beta_1 = State.of(self)[:beta_1]

        # The same for the running mean of the squares.
        def beta_2 = State.of(self)[:beta_2]

        # A small number that keeps the divisor above zero.
        def epsilon = State.of(self)[:epsilon]

        # Whether it divides by the largest root mean square so far.
        def amsgrad = State.of(self)[:amsgrad]

        private

        def slot_groups
          groups = [%i[momentum velocity]]
          groups << %i[velocity_hat] if amsgrad
          groups
        end

        def update(variable, gradient, rate, slots)
          step = Backend.cast_to(iterations, variable.dtype)
          power1, power2 = [beta_1, beta_2].map { |beta| beta.to_f**step }
          unless amsgrad
            return Backend.op(:ResourceApplyAdam, variable, *slots.values, power1, power2, rate,
                              beta_1, beta_2, epsilon, gradient)
          end

          # XLA has no kernel for the op of this form.
          velocity = Slots.average(slots[:velocity], Math.square(gradient), beta_2)
          peak = Slots.assign(slots[:velocity_hat], Math.maximum(slots[:velocity_hat], velocity))
          size = rate * Math.sqrt(1 - power2) / (1 - power1)
          direction = Slots.average(slots[:momentum], gradient, beta_1)
          variable.assign_sub(direction * size / (Math.sqrt(peak) + epsilon))
        end
      end

      # Adam with weight decay.
      class AdamW < Adam
        Declaration.write(self) do
          by_position :learning_rate, :weight_decay, :beta_1, :beta_2, :epsilon, :amsgrad
        end

        # The rate is a number, a schedule, or a lambda of the step.
        def initialize(learning_rate: 0.001, weight_decay: 0.004, beta_1: 0.9, beta_2: 0.999,
                       epsilon: 1e-7, amsgrad: false, **options)
          super
        end
      end
    end
  end
end
