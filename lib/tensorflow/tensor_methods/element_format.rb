# frozen_string_literal: true

module TensorFlow
  module TensorMethods
    # One element as text. A float gets the fewest digits that identify it in its own dtype: 0.1,
    # not 0.10000000149.
    module ElementFormat
      # Significant bits, and the exponent below which they start to run out.
      PRECISION = {
        float: [24, -125], complex64: [24, -125], half: [11, -13], bfloat16: [8, -125]
      }.freeze
      MAX_CHARACTERS = 60

      module_function

      def readable?(dtype) = !dtype.match?(/\A(resource|variant|dtype\d+)\z/)

      def call(element, dtype)
        case element
        when Float then shortest(element, dtype).to_s
        when Complex then Complex(*element.rect.map { |part| shortest(part, dtype) }).to_s
        when String then quoted(element)
        else element.to_s
        end
      end

      def quoted(string)
        string.size > MAX_CHARACTERS ? "#{string[0, MAX_CHARACTERS].inspect}..." : string.inspect
      end

      def shortest(float, dtype)
        return float unless PRECISION.key?(dtype) && float.finite? && !float.zero?

        # A whole number reads better exact than shortened and padded with zeros.
        return float if float.abs < 2**24 && float == float.round

        decimals = (1..9).lazy.map { |digits| format("%.#{digits}g", float).to_f }
        decimals.find { |decimal| nearest(decimal, dtype) == float }
      end

      # The number that the dtype would store for this one.
      def nearest(number, dtype)
        bits, least_exponent = PRECISION[dtype]
        exponent = [::Math.frexp(number).last, least_exponent].max
        spacing = ::Math.ldexp(1, exponent - bits)
        (number / spacing).round(half: :even) * spacing
      end
    end
  end
end
