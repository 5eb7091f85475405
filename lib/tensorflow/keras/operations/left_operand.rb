# frozen_string_literal: true

module TensorFlow
  module Keras
    module Operations
      # A number on the left of a KerasTensor, as in `1 - x`.
      class LeftOperand
        FUNCTIONS = {
          "+": :add, "-": :subtract, "*": :multiply, "/": :true_divide, "%": :mod, "**": :power,
          "<": :less, "<=": :less_equal, ">": :greater, ">=": :greater_equal
        }.freeze

        def initialize(number)
          @number = number
        end

        FUNCTIONS.each do |operator, function|
          define_method(operator) { |other| Ops.public_send(function, @number, other) }
        end
      end
    end
  end
end
