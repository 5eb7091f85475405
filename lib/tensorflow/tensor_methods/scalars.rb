# frozen_string_literal: true

require_relative "plain_values"

module TensorFlow
  module TensorMethods
    # Lets a scalar stand for its value: as an index, in a Range, in a sort, and as a number.
    module Scalars
      # What `coerce` gives for a number that the tensor's dtype cannot hold, as in
      # `(0.5..2.5) === integer_tensor`. It can be put in order, and any arithmetic raises why it
      # could not be converted.
      class UnconvertedNumber
        def initialize(number, error)
          @number = number
          @error = error
        end

        def <=>(other)
          order = other <=> @number
          -order if order
        end

        %i[+ - * / % ** < <= > >= & | ^ div divmod fdiv quo remainder].each do |operator|
          define_method(operator) { |_tensor| raise @error }
        end
      end
      private_constant :UnconvertedNumber

      # The number in a tensor of one element, as an Integer without its fraction. A bool gives 0
      # or 1. Any other tensor raises.
      #
      # @example
      #   Tf.constant([[2.9]]).to_i # => 2
      #   Tf.constant([1, 2]).to_i  # raises Tf::InvalidArgumentError
      def to_i = only_number("to_i").to_i

      # The number in a tensor of one element, as a Float.
      def to_f
        number = value if num_dims == 0
        number.is_a?(Float) ? number : only_number("to_f").to_f
      end

      # The number in a tensor of one element, as an exact Rational.
      def to_r = only_number("to_r").to_r

      # The number in a tensor of one element, as a BigDecimal. `precision` is how many significant
      # digits of a float to keep.
      def to_d(*precision)
        Loading.library("bigdecimal/util")
        number = only_number("to_d")
        number.is_a?(Float) ? number.to_d(*precision) : number.to_d
      end

      # The number in a tensor of one element, rounded as by Ruby's `Float#round`, whose arguments
      # it takes. The result is a Ruby number; `Tf.round` gives a tensor.
      #
      # @example
      #   Tf.constant(0.127).round(2) # => 0.13
      def round(...) = only_number("round", "; for a tensor, use Tf.round").round(...)

      # As `round`, but down. `Tf.floor` gives a tensor.
      def floor(...) = only_number("floor", "; for a tensor, use Tf.floor").floor(...)

      # As `round`, but up. `Tf::Math.ceil` gives a tensor.
      def ceil(...) = only_number("ceil", "; for a tensor, use Tf::Math.ceil").ceil(...)

      # The Integer in an integer scalar, which lets it index an Array. Ruby calls this unasked, so
      # any other tensor raises rather than lose a fraction or an axis.
      #
      # @example
      #   %w[low high][Tf.constant([0.2, 0.8]).argmax] # => "high"
      def to_int
        integer = Dispatch::Support::INTEGER_RANGES.key?(dtype)
        return value if integer && (shape.nil? || shape.empty?)

        raise InvalidArgumentError,
              "only an integer scalar can stand for an Integer, got shape #{shape} (#{dtype})"
      end

      # -1, 0 or 1 as the values compare, or nil if they do not. It lets rows be sorted, and a
      # scalar match a Range.
      #
      # A plain number first takes the tensor's precision, as it does in `<`. A list against a
      # scalar raises.
      #
      # @example
      #   Tf.constant(0.1) <=> 0.1          # => 0
      #   (0.5..1).cover?(Tf.constant(0.7)) # => true
      def <=>(other)
        return 0 if equal?(other)
        return unless other in Tensor | Variable | Numeric | String | Array

        own = value
        other = PlainValues.in_precision_of(dtype, other)
        return own <=> other if own.is_a?(Array) == other.is_a?(Array)

        raise InvalidArgumentError,
              "cannot put a scalar and a list in order; index the list, or use < or >"
      end

      # Lets a number stand on the left of an operator, as in `1 - tensor`. Ruby calls it, and gets
      # a pair of tensors.
      def coerce(number)
        Native.unify([number, self])
      rescue InvalidArgumentError => e
        raise unless shape == [] && number.is_a?(Numeric)

        [UnconvertedNumber.new(number, e), self]
      end

      private

      def only_number(conversion, advice = nil)
        number = only_element
        return number if number.is_a?(Integer)
        return number if number.is_a?(Float) && (number.finite? || conversion == "to_f")

        found = number&.inspect || "shape #{shape}"
        raise InvalidArgumentError,
              "#{conversion} needs a tensor of one real number, got #{found} (#{dtype})#{advice}"
      end

      # nil unless there is just one. Where the count is unknown, `value` raises and says why.
      def only_element
        return unless (element_count || 1) == 1

        element = value
        element = element.first while element.is_a?(Array)
        return element unless dtype == :bool

        element ? 1 : 0
      end
    end
  end
end
