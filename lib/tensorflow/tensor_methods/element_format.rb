# frozen_string_literal: true

module TensorFlow
  module TensorMethods
    # One element as text. A float gets the fewest digits that identify it in its own dtype: 0.1, not 0.10000000149.
    module ElementFormat
      # Significant bits, and the exponent below which they start to run out.
      PRECISION = {float: [24, -125], complex64: [24, -125], half: [11, -13], bfloat16: [8, -125]}.freeze
      MAX_CHARACTERS = 60

      module_function

      def readable?(dtype) = !dtype.match?(/\A(resource|variant|dtype\d+)\z/)

      def call(element, dtype)
        case element
        when Float then shortest(element, dtype).to_s
        when Complex then Complex(*element.rect.map { |part| shortest(part, dtype) }).to_s
        when String then element.size > MAX_CHARACTERS ? "#{element[0, MAX_CHARACTERS].inspect}..." : element.inspect
        else element.to_s
        end
      end

      def shortest(float, dtype)
        bits, least_exponent = PRECISION[dtype]
        return float unless bits && float.finite? && !float.zero?

        # A whole number reads better exact than shortened and padded with zeros.
        return float if float.abs < 2**24 && float == float.round

        (1..9).lazy.map { |digits| format("%.#{digits}g", float).to_f }.find do |decimal|
          unit = ::Math.ldexp(1, [::Math.frexp(decimal).last, least_exponent].max - bits)
          (decimal / unit).round(half: :even) * unit == float
        end
      end
    end
  end
end
