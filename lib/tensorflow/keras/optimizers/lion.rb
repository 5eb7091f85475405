# frozen_string_literal: true

require_relative "optimizer"

module TensorFlow
  module Keras
    module Optimizers
      # Moves each value by the learning rate, against the sign of its smoothed gradient. It keeps
      # half as much as Adam, and wants a rate that is several times smaller.
      #
      # @example
      #   x = Tf::Variable.new([1.0, 1.0])
      #   Tf::Keras::Optimizers::Lion.new(0.25).apply([[9.0, -0.1]], [x])
      #   x # => [0.75, 1.25]
      class Lion < Optimizer
        Declaration.write(self) do
          settings learning_rate: :learning_rate, beta_1: :positive_share, beta_2: 0..1
        end

        # The rate is a number, a schedule, or a lambda of the step.
        def initialize(learning_rate: 0.001, beta_1: 0.9, beta_2: 0.99, **options) = super

        # How much the running mean counts in a step, against the new gradient.
        def beta_1 = State.of(self)[:beta_1]

        # How much of its old value the running mean keeps at each step.
        def beta_2 = State.of(self)[:beta_2]

        private

        def slot_groups = [%i[momentum]]

        def update(variable, gradient, rate, slots)
          smoothed = (slots[:momentum] * beta_1) + (gradient * (1 - beta_1))
          variable.assign_sub(Math.sign(smoothed) * rate)
          Slots.average(slots[:momentum], gradient, beta_2)
        end
      end
    end
  end
end
