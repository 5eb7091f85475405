# frozen_string_literal: true

require_relative "accumulator_state"
require_relative "optimizer"

module TensorFlow
  module Keras
    module Optimizers
      # Divides each gradient by the root of the sum of all its squares so far, so that weights
      # which seldom change take longer steps.
      #
      # @example
      #   x = Tf::Variable.new(1.0)
      #   Tf::Keras::Optimizers::Adagrad.new(0.5, 9.0).apply([4.0], [x])
      #   x # => 0.6
      class Adagrad < Optimizer
        Declaration.write(self) do
          state_class AccumulatorState
          settings learning_rate: :learning_rate, initial_accumulator_value: (0..), epsilon: (0..)
        end

        # The rate is a number, a schedule, or a lambda of the step.
        def initialize(learning_rate: 0.001, initial_accumulator_value: 0.1, epsilon: 1e-7,
                       **options)
          super
        end

        # What each sum of squares starts from.
        def initial_accumulator_value = State.of(self)[:initial_accumulator_value]

        # A small number that keeps the divisor above zero.
        def epsilon = State.of(self)[:epsilon]

        private

        def slot_groups = [%i[accumulator]]

        def update(variable, gradient, rate, slots)
          squares = slots[:accumulator]
          squares.assign_add(Math.square(gradient))
          variable.assign_sub(gradient * rate / Math.sqrt(squares.read_value + epsilon))
        end
      end
    end
  end
end
