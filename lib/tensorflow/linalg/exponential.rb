# frozen_string_literal: true

module TensorFlow
  # The exponential of a matrix, its logarithm and its square root.
  module Linalg
    # `expm` follows Higham (2005). It halves the matrix until a Padé approximant of this degree is
    # exact, and then squares the result once for each halving.
    PADE_DEGREE = 13
    # The largest 1-norm at which that degree is exact to double precision.
    PADE_MAX_NORM = 5.371920351148152
    # A trace cannot know the norm, so it holds this many squarings and masks those not needed.
    TRACED_SQUARINGS = 24
    private_constant :PADE_DEGREE, :PADE_MAX_NORM, :TRACED_SQUARINGS

    class << self
      # The matrix exponential of each square matrix; `Math.exp` is the elementwise one. In a trace
      # or a graph, a matrix with a 1-norm above about 9e7 raises.
      #
      # @example
      #   Tf::Linalg.expm([[0, 2], [0, 0]]) # => [[1.0, 2.0], [0.0, 1.0]]
      def expm(input)
        matrix = ranked(inexact(input), 2.., "input")
        squarings = squarings_for(matrix)
        result = pade_approximant(matrix / cast_to(2**squarings, matrix.dtype))
        squarings_for_batch(squarings).times do |done|
          result = Tf.where(squarings > done, matmul(result, result), result)
        end
        result
      end

      # The principal logarithm of each square matrix, which `expm` undoes. A float tensor
      # raises, so cast it to a complex dtype first. It has no gradient.
      #
      # @example
      #   matrix = Tf.cast([[1.0, 2.0], [0.0, 1.0]], :complex64)
      #   Tf::Math.real(Tf::Linalg.logm(matrix)) # => [[0.0, 2.0], [0.0, 0.0]]
      def logm(input) = op(:MatrixLogarithm, input)

      # The principal square root of each square matrix: `matmul` of it with itself gives the input.
      # A real matrix must have no negative eigenvalue. It has no gradient.
      #
      # @example
      #   Tf::Linalg.sqrtm([[4, 5], [0, 9]]) # => [[2.0, 1.0], [0.0, 3.0]]
      def sqrtm(input) = op(:MatrixSquareRoot, input)

      private

      # How many halvings bring each matrix's 1-norm down to PADE_MAX_NORM.
      def squarings_for(matrix)
        column_sums = Math.reduce_sum(Math.abs(matrix), axis: -2, keepdims: true)
        norm = Math.reduce_max(column_sums, axis: -1, keepdims: true)
        halvings = Math.log(norm / PADE_MAX_NORM) / ::Math.log(2)
        count = Math.maximum(Math.ceil(halvings), 0)
        Tf.stop_gradient(Tf.where(Math.is_finite(count), count, 0))
      end

      # An Integer that is enough for every matrix.
      def squarings_for_batch(squarings)
        most = known(Math.maximum(Math.reduce_max(squarings), 0))
        return most.to_i if most

        check(squarings <= TRACED_SQUARINGS, "a traced expm takes norms up to 9e7")
        TRACED_SQUARINGS
      end

      # The quotient of two polynomials, which differ only in the sign of their odd terms.
      def pade_approximant(matrix)
        square = matmul(matrix, matrix)
        even_powers = [band_part(Tf.ones_like(matrix), 0, 0)]
        (PADE_DEGREE / 2).times { even_powers << matmul(even_powers.last, square) }
        even_terms = pade_terms(even_powers, first_degree: 0)
        odd_terms = matmul(matrix, pade_terms(even_powers, first_degree: 1))
        solve(even_terms - odd_terms, even_terms + odd_terms)
      end

      # The sum of the powers, weighted by every second coefficient.
      def pade_terms(powers, first_degree:)
        terms = powers.map.with_index do |power, index|
          power * pade_coefficient(first_degree + (2 * index))
        end
        Math.add_n(terms)
      end

      def pade_coefficient(degree)
        (0...degree).reduce(1r) do |coefficient, k|
          coefficient * Rational(PADE_DEGREE - k, ((2 * PADE_DEGREE) - k) * (k + 1))
        end
      end
    end
  end
end
