# frozen_string_literal: true

require_relative "two_moments"

module TensorFlow
  module Keras
    module Optimizers
      # Steps in Adam's direction, by a length in proportion to each weight's own norm. That suits
      # very large batches.
      class Lamb < TwoMoments
        private

        def update(variable, gradient, rate, slots)
          mean = unbiased(Slots.average(slots[:momentum], gradient, beta_1), beta_1)
          direction = mean / root_mean_square(gradient, slots)
          variable.assign_sub(direction * (trust(variable, direction) * rate))
        end

        # A weight of zeros, such as a new bias, would otherwise never move.
        def trust(variable, direction)
          own, step = [variable, direction].map { |x| Math.sqrt(Math.reduce_sum(Math.square(x))) }
          Tf.where((own > 0) & (step > 0), own / step, 1)
        end
      end
    end
  end
end
