# frozen_string_literal: true

module TensorFlow
  module Serving
    # How a converted model's outputs differ from the original's.
    module Difference
      # Both are shares of the length of the original's output, as a vector.
      TOLERANCE = 1e-3
      # This catches only a broken result. Rounded weights cost far more on made-up inputs than on
      # real ones: for a text encoder, 38% against 7%.
      ROUNDED_TOLERANCE = 0.75
      # For an output that is all zeros, or nearly.
      NOISE = 1e-6

      class << self
        # In words, or nil. `rounded` says that the weights were made smaller.
        def between(outputs, expected, rounded:)
          expected.each do |name, wanted|
            found = outputs[name]
            problem = in_kind(found, wanted) || in_values(found, wanted, rounded)
            return "output #{name.inspect} #{problem}" if problem
          end
          nil
        end

        private

        def in_kind(found, wanted)
          return "is missing" unless found

          kinds = [found, wanted].map { |tensor| "#{tensor.dtype}#{tensor.shape}" }
          "is #{kinds.join(" in place of ")}" unless kinds.uniq.one?
        end

        def in_values(found, wanted, rounded)
          if Dispatch::Support::FLOATS.include?(wanted.dtype)
            return distance(found, wanted, rounded ? ROUNDED_TOLERANCE : TOLERANCE)
          end

          # With rounded weights, a close call between two classes may go the other way.
          "has other values" unless rounded || found == wanted
        end

        def distance(found, wanted, tolerance)
          found, wanted = [found, wanted].map { |tensor| Tf.cast(tensor, :double) }
          error = length(found - wanted)
          return if error.finite? && error <= (tolerance * length(wanted)) + NOISE

          format("is off by %.3g%%", 100 * error / length(wanted))
        end

        def length(x) = ::Math.sqrt(Tf.reduce_sum(x * x).value)
      end
    end
  end
end
