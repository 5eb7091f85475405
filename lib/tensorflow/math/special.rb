# frozen_string_literal: true

module TensorFlow
  # Special functions.
  module Math
    define_ops "x",
               bessel_i0: :BesselI0, bessel_i0e: :BesselI0e, bessel_i1: :BesselI1, bessel_i1e: :BesselI1e,
               digamma: :Digamma, erf: :Erf, erfc: :Erfc, erfinv: :Erfinv, lgamma: :Lgamma, ndtri: :Ndtri
    define_ops "a, x", igamma: :Igamma, igammac: :Igammac, polygamma: :Polygamma
    define_ops "x, q", zeta: :Zeta
    define_ops "a, b, x", betainc: :Betainc

    class << self
      def erfcinv(x) = ndtri(inexact(x) * 0.5) * -::Math.sqrt(0.5)
      def lbeta(x) = reduce_sum(lgamma(x), axis: -1) - lgamma(reduce_sum(inexact(x), axis: -1))
      def sobol_sample(dim, num_results, skip: 0, dtype: :float) = op(:SobolSample, dim, num_results, skip, dtype:)
    end
  end
end
