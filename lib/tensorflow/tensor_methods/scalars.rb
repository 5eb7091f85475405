# frozen_string_literal: true

require_relative "plain_values"

module TensorFlow
  module TensorMethods
    # Lets a scalar stand for its value: as an index, in a Range, in a sort, and as a number.
    module Scalars
      # What `coerce` gives for a number that the tensor's dtype cannot hold, as in `(0.5..2.5) === integer_tensor`.
      # It can be put in order, and any arithmetic raises why it could not be converted.
      class Misfit
        def initialize(number, error)
          @number = number
          @error = error
        end

        def <=>(other) = (other <=> @number)&.-@

        %i[+ - * / % ** < <= > >= & | ^ div divmod fdiv quo remainder].each do |operator|
          define_method(operator) { |_tensor| raise @error }
        end
      end
      private_constant :Misfit

      def to_i = only_number("to_i").to_i
      def to_f = only_number("to_f").to_f
      def to_r = only_number("to_r").to_r

      def to_d(*precision)
        Loading.library("bigdecimal/util")
        number = only_number("to_d")
        number.is_a?(Float) ? number.to_d(*precision) : number.to_d
      end

      # Each gives a Ruby number. `Tf.round` and its kin give tensors.
      def round(...) = only_number("round", "; for a tensor, use Tf.round").round(...)
      def floor(...) = only_number("floor", "; for a tensor, use Tf.floor").floor(...)
      def ceil(...) = only_number("ceil", "; for a tensor, use Tf::Math.ceil").ceil(...)

      # Ruby calls this unasked, as for an index, so it drops no fraction and no axis.
      def to_int
        return value if Dispatch::Support::INTEGER_RANGES.key?(dtype) && (shape.nil? || shape.empty?)

        raise InvalidArgumentError, "only an integer scalar can stand for an Integer, got shape #{shape} (#{dtype})"
      end

      # As the values compare. A plain number first takes the tensor's precision, as it does in `<`.
      def <=>(other)
        return 0 if equal?(other)
        return unless other in Tensor | Variable | Numeric | String | Array

        own = value
        other = PlainValues.beside(dtype, other)
        return own <=> other if own.is_a?(Array) == other.is_a?(Array)

        raise InvalidArgumentError, "cannot put a scalar and a list in order; index the list, or use < or >"
      end

      def coerce(number)
        Native.unify([number, self])
      rescue InvalidArgumentError => e
        raise unless shape == [] && number.is_a?(Numeric)

        [Misfit.new(number, e), self]
      end

      private

      def only_number(conversion, advice = nil)
        number = [value].flatten.first if element_count.nil? || element_count == 1
        number = number ? 1 : 0 if dtype == :bool && !number.nil?
        return number if number.is_a?(Integer) || (number.is_a?(Float) && (number.finite? || conversion == "to_f"))

        found = number&.inspect || "shape #{shape}"
        raise InvalidArgumentError, "#{conversion} needs a tensor of one real number, got #{found} (#{dtype})#{advice}"
      end
    end
  end
end
