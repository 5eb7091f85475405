# frozen_string_literal: true

require_relative "two_moments"

module TensorFlow
  module Keras
    module Optimizers
      # As Adam, but it divides by the largest recent size of the gradient.
      class Adamax < TwoMoments
        private

        def slot_groups = [%i[momentum norm]]

        def update(variable, gradient, rate, slots)
          direction = unbiased(Slots.average(slots[:momentum], gradient, beta_1), beta_1)
          peak = Slots.assign(slots[:norm], Math.maximum(slots[:norm] * beta_2, Math.abs(gradient)))
          variable.assign_sub(direction * rate / (peak + epsilon))
        end
      end
    end
  end
end
