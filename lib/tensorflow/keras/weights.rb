# frozen_string_literal: true

module TensorFlow
  module Keras
    # Reads and assigns several variables as one, so that nobody sees some old and some new.
    module Weights
      class << self
        def read(variables) = together { variables.map(&:read_value) }

        def assign(variables, values)
          together { variables.zip(values) { |variable, value| variable.assign(value) } }
        end

        private

        # A trace or a tape has to see the ops, and belongs to this thread.
        def together(&)
          scope = Dispatch::Scope.current
          scope.builder || scope.tapes.any? ? yield : Concurrency::Exclusive.run(&)
        end
      end
    end
    private_constant :Weights
  end
end
