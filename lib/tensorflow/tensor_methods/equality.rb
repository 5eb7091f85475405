# frozen_string_literal: true

require_relative "../dispatch/call_site"

module TensorFlow
  module TensorMethods
    # `==` of tensors and variables. A class says in `same_values?` how it compares with another of them.
    module Equality
      ADVICE = "a tensor is never == to a plain value; use `eq` to compare elements, or compare its `value`"
      private_constant :ADVICE

      # True for the same dtype, shape and values. `eq` compares element by element.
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
