# frozen_string_literal: true

require_relative "optimizers/optimizer"

module TensorFlow
  module Keras
    # Optimizers. Each also takes `weight_decay:`, and one of `clipnorm:`, `clipvalue:` and `global_clipnorm:`.
    module Optimizers
      extend Catalog

      # Gradient descent, with momentum.
      class SGD < Optimizer
        settings learning_rate: 0.01, momentum: 0.0, nesterov: false

        private

        def slot_groups = momentum.zero? ? [] : [%i[momentum]]

        def update(variable, gradient, rate, slots)
          return op(:ResourceApplyGradientDescent, variable, rate, gradient) if momentum.zero?

          use_nesterov = nesterov ? true : false
          op(:ResourceApplyKerasMomentum, variable, slots[:momentum], rate, gradient, momentum, use_nesterov:)
        end
      end

      # Divides by a running root mean square of the gradient.
      class RMSprop < Optimizer
        settings learning_rate: 0.001, rho: 0.9, momentum: 0.0, epsilon: 1e-7, centered: false

        private

        def slot_groups
          groups = [%i[velocity]]
          groups << %i[momentum] unless momentum.zero?
          groups << %i[average_gradient] if centered
          groups
        end

        def update(variable, gradient, rate, slots)
          spread = average(slots[:velocity], Math.square(gradient), rho)
          spread -= Math.square(average(slots[:average_gradient], gradient, rho)) if centered
          change = gradient * rate / Math.sqrt(spread + epsilon)
          change = replace(slots[:momentum], (slots[:momentum] * momentum) + change) unless momentum.zero?
          variable.assign_sub(change)
        end
      end

      # Adaptive moments.
      class Adam < Optimizer
        settings learning_rate: 0.001, beta_1: 0.9, beta_2: 0.999, epsilon: 1e-7, amsgrad: false

        private

        def slot_groups = [%i[momentum velocity], (%i[velocity_hat] if amsgrad)].compact

        def update(variable, gradient, rate, slots)
          powers = [beta_1, beta_2].map { |beta| beta.to_f**cast_to(@iterations, variable.dtype) }
          return update_amsgrad(variable, gradient, rate, slots, powers) if amsgrad

          op(:ResourceApplyAdam, variable, *slots.values, *powers, rate, beta_1, beta_2, epsilon, gradient)
        end

        # XLA has no kernel for this form.
        def update_amsgrad(variable, gradient, rate, slots, powers)
          velocity = average(slots[:velocity], Math.square(gradient), beta_2)
          peak = replace(slots[:velocity_hat], Math.maximum(slots[:velocity_hat], velocity))
          size = rate * Math.sqrt(1 - powers.last) / (1 - powers.first)
          variable.assign_sub(average(slots[:momentum], gradient, beta_1) * size / (Math.sqrt(peak) + epsilon))
        end
      end

      # Adam with weight decay.
      class AdamW < Adam
        keyword_settings weight_decay: 0.004
        declared[:order].insert(1, :weight_decay)
      end

      class << self
        # An Optimizer, from a name or a config.
        def get(identifier) = super.tap { |found| unknown(identifier) unless found.is_a?(Optimizer) }

        private

        def abstract = %i[Optimizer]
      end
    end
  end
end
