# frozen_string_literal: true

module TensorFlow
  # Special functions.
  module Math
    class << self
      # The error function of each element, from -1 to 1.
      #
      # @example
      #   Tf::Math.erf([0.0, 1.0]) # => [0.0, 0.8427]
      def erf(x) = op(:Erf, x)

      # `1 - erf(x)` for each element, without the loss of digits that this formula has for large
      # `x`.
      #
      # @example
      #   Tf::Math.erfc([0.0, 1.0]) # => [1.0, 0.1573]
      def erfc(x) = op(:Erfc, x)

      # The inverse of `erf`, for elements from -1 to 1.
      #
      # @example
      #   Tf::Math.erfinv(0.8427) # => 1.0
      def erfinv(x) = op(:Erfinv, x)

      # The inverse of `erfc`, for elements from 0 to 2.
      #
      # @example
      #   Tf::Math.erfcinv(0.1573) # => 1.0
      def erfcinv(x) = ndtri(inexact(x) * 0.5) * -::Math.sqrt(0.5)

      # The quantile of the standard normal distribution, for each probability in `x`.
      #
      # @example
      #   Tf::Math.ndtri([0.5, 0.975]) # => [0.0, 1.96]
      def ndtri(x) = op(:Ndtri, x)

      # The logarithm of the gamma function's absolute value. For a whole number `n`, that is the
      # logarithm of the factorial of `n - 1`.
      #
      # @example
      #   Tf::Math.lgamma(5.0) # => Math.log(24)
      def lgamma(x) = op(:Lgamma, x)

      # The derivative of `lgamma` at each element.
      #
      # @example
      #   Tf::Math.digamma(1.0) # => -0.57722
      def digamma(x) = op(:Digamma, x)

      # The derivative of order `a` of `digamma`, at `x`. `a` is a whole number in a float dtype.
      #
      # @example
      #   Tf::Math.polygamma(1.0, 1.0) # => (Math::PI**2) / 6
      def polygamma(a, x) = op(:Polygamma, a, x)

      # The regularised lower incomplete gamma function: the probability that a gamma variable of
      # shape `a` and scale 1 is below `x`.
      #
      # @example
      #   Tf::Math.igamma(1.0, 2.0) # => 1 - Math.exp(-2)
      def igamma(a, x) = op(:Igamma, a, x)

      # The regularised upper incomplete gamma function, `1 - igamma(a, x)`.
      #
      # @example
      #   Tf::Math.igammac(1.0, 2.0) # => Math.exp(-2)
      def igammac(a, x) = op(:Igammac, a, x)

      # The logarithm of the beta function's absolute value. The function's arguments lie along the
      # last axis of `x`, which the result drops.
      #
      # @example
      #   Tf::Math.lbeta([2.0, 3.0]) # => Math.log(1.0 / 12)
      def lbeta(x)
        sum_of_logs = reduce_sum(lgamma(x), axis: -1)
        sum_of_logs - lgamma(reduce_sum(inexact(x), axis: -1))
      end

      # The regularised incomplete beta function: the probability that a beta variable with the
      # parameters `a` and `b` is below `x`. It has no gradient.
      #
      # @example
      #   Tf::Math.betainc(2.0, 1.0, 0.5) # => 0.25
      def betainc(a, b, x) = op(:Betainc, a, b, x)

      # The Hurwitz zeta function: the sum of `(q + n)**-x` over all whole `n` from 0. A `q` of 1
      # gives Riemann's.
      #
      # @example
      #   Tf::Math.zeta(2.0, 1.0) # => (Math::PI**2) / 6
      def zeta(x, q) = op(:Zeta, x, q)

      # The modified Bessel function of the first kind and order 0, for each element.
      #
      # @example
      #   Tf::Math.bessel_i0([0.0, 1.0]) # => [1.0, 1.26607]
      def bessel_i0(x) = op(:BesselI0, x)

      # `bessel_i0(x) * exp(-abs(x))`, which does not overflow for large `x`.
      #
      # @example
      #   Tf::Math.bessel_i0e(1.0) # => 0.46576
      def bessel_i0e(x) = op(:BesselI0e, x)

      # The modified Bessel function of the first kind and order 1, for each element.
      #
      # @example
      #   Tf::Math.bessel_i1([0.0, 1.0]) # => [0.0, 0.56516]
      def bessel_i1(x) = op(:BesselI1, x)

      # `bessel_i1(x) * exp(-abs(x))`, which does not overflow for large `x`.
      #
      # @example
      #   Tf::Math.bessel_i1e(1.0) # => 0.20791
      def bessel_i1e(x) = op(:BesselI1e, x)

      # Points of the Sobol sequence, which covers the unit cube of `dim` dimensions more evenly
      # than random draws do, as `[num_results, dim]`. They are the same on each call; `skip:`
      # passes over that many.
      #
      # @example
      #   Tf::Math.sobol_sample(2, 3) # => [[0.5, 0.5], [0.75, 0.25], [0.25, 0.75]]
      def sobol_sample(dim, num_results, skip: 0, dtype: :float)
        op(:SobolSample, dim, num_results, skip, dtype:)
      end
    end
  end
end
