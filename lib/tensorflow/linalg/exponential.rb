# frozen_string_literal: true

module TensorFlow
  # The matrix exponential, by scaling and squaring with a Padé approximant (Higham, 2005).
  module Linalg
    PADE_DEGREE = 13
    # The largest 1-norm at which that degree is exact to double precision.
    PADE_REACH = 5.371920351148152
    # A trace cannot know the norm, so it holds this many squarings and masks those not needed.
    TRACED_SQUARINGS = 24
    private_constant :PADE_DEGREE, :PADE_REACH, :TRACED_SQUARINGS

    class << self
      def expm(input)
        matrix = ranked(inexact(input), 2.., "input")
        squarings = squarings_for(matrix)
        result = pade(matrix / cast_to(2**squarings, matrix.dtype))
        most = known(Math.maximum(Math.reduce_max(squarings), 0))
        check(squarings <= TRACED_SQUARINGS, "a traced expm takes norms up to 9e7") unless most
        steps = most&.to_i || TRACED_SQUARINGS
        steps.times { |step| result = Tf.where(squarings > step, matmul(result, result), result) }
        result
      end

      private

      def squarings_for(matrix)
        norm = Math.reduce_max(Math.reduce_sum(Math.abs(matrix), axis: -2, keepdims: true), axis: -1, keepdims: true)
        count = Math.maximum(Math.ceil(Math.log(norm / PADE_REACH) / ::Math.log(2)), 0)
        Tf.stop_gradient(Tf.where(Math.is_finite(count), count, 0))
      end

      def pade(matrix)
        square = matmul(matrix, matrix)
        identity = band_part(Tf.ones_like(matrix), 0, 0)
        powers = Enumerator.produce(identity) { |power| matmul(power, square) }.first((PADE_DEGREE + 1) / 2)
        even, odd = [0, 1].map do |parity|
          Math.add_n(powers.each_with_index.map { |power, index| power * pade_coefficient((2 * index) + parity) })
        end
        odd = matmul(matrix, odd)
        solve(even - odd, even + odd)
      end

      def pade_coefficient(power)
        (0...power).reduce(1r) { |value, k| value * (PADE_DEGREE - k) / (((2 * PADE_DEGREE) - k) * (k + 1)) }
      end
    end
  end
end
