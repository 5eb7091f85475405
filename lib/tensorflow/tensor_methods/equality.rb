# frozen_string_literal: true

require_relative "../dispatch/call_site"

module TensorFlow
  module TensorMethods
    # `==` of tensors and variables. A class says in `same_values?` how it compares with another of
    # them.
    module Equality
      ADVICE = "a tensor is never == to a plain value; " \
               "use `eq` to compare elements, or compare its `value`"
      private_constant :ADVICE

      # True for a tensor or a variable of the same dtype, shape and values. `eq` compares element
      # by element.
      #
      # A plain value is never equal, and comparing with one warns once for each place in your code.
      #
      # @example
      #   Tf.constant([0, 1]) == Tf.range(2)     # => true
      #   Tf.constant([0.0, 1.0]) == Tf.range(2) # => false
      def ==(other)
        case other
        when Equality then equal?(other) || same_values?(other)
        when Numeric, String, Array, true, false
          Dispatch::CallSite.warn_once(caller_locations(1, 1)&.first, ADVICE)
          false
        else false
        end
      end
    end
  end
end
