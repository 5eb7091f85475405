# frozen_string_literal: true

require_relative "optimizer"

module TensorFlow
  module Keras
    module Optimizers
      # What Adamax, Lamb and Nadam share: a running mean of the gradient, and a running measure of
      # its size.
      class TwoMoments < Optimizer
        Declaration.write(self) do
          settings learning_rate: :learning_rate, beta_1: 0..1, beta_2: 0..1, epsilon: (0..)
        end

        # The rate is a number, a schedule, or a lambda of the step.
        def initialize(learning_rate: 0.001, beta_1: 0.9, beta_2: 0.999, epsilon: 1e-7, **options)
          super
        end

        # How much of its old value the running mean keeps at each step.
        def beta_1 = State.of(self)[:beta_1]

        # The same for the measure of the gradient's size.
        def beta_2 = State.of(self)[:beta_2]

        # A small number that keeps the divisor above zero.
        def epsilon = State.of(self)[:epsilon]

        private

        def slot_groups = [%i[momentum velocity]]

        # A running mean starts from zero, so it is too small in the first steps.
        def unbiased(mean, beta) = mean / (1 - (beta.to_f**Backend.cast_to(iterations, mean.dtype)))

        # Counts the gradient into `velocity`, and gives the divisor that follows from that.
        def root_mean_square(gradient, slots)
          squares = Slots.average(slots[:velocity], Math.square(gradient), beta_2)
          Math.sqrt(unbiased(squares, beta_2)) + epsilon
        end
      end
      private_constant :TwoMoments
    end
  end
end
