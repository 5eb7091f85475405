# frozen_string_literal: true

module TensorFlow
  module Keras
    # Exponentials, logarithms and angles.
    module Ops
      class << self
        # e to the power of each element.
        def exp(x) = Math.exp(floating(x))

        # `exp(x) - 1`, exact also near 0.
        def expm1(x) = Math.expm1(floating(x))

        # The natural logarithm.
        def log(x) = Math.log(floating(x))

        # `log(1 + x)`, exact also near 0.
        def log1p(x) = Math.log1p(floating(x))

        # The logarithm to base 2.
        def log2(x) = log(x) / ::Math.log(2)

        # The logarithm to base 10.
        def log10(x) = log(x) / ::Math.log(10)

        # Gauss's error function.
        def erf(x) = Math.erf(floating(x))

        # The sine of angles in radians.
        def sin(x) = Math.sin(floating(x))

        # The cosine of angles in radians.
        def cos(x) = Math.cos(floating(x))

        # The tangent of angles in radians.
        def tan(x) = Math.tan(floating(x))

        # The inverse of `sin`.
        def arcsin(x) = Math.asin(floating(x))

        # The inverse of `cos`.
        def arccos(x) = Math.acos(floating(x))

        # The inverse of `tan`.
        def arctan(x) = Math.atan(floating(x))

        # The angle of the point that is x2 along and x1 up.
        def arctan2(x1, x2) = Math.atan2(*promoted(x1, x2).map { floating(_1) })

        # The hyperbolic sine.
        def sinh(x) = Math.sinh(floating(x))

        # The hyperbolic cosine.
        def cosh(x) = Math.cosh(floating(x))

        # The hyperbolic tangent.
        def tanh(x) = Math.tanh(floating(x))

        # The inverse of `sinh`.
        def arcsinh(x) = Math.asinh(floating(x))

        # The inverse of `cosh`.
        def arccosh(x) = Math.acosh(floating(x))

        # The inverse of `tanh`.
        def arctanh(x) = Math.atanh(floating(x))
      end
    end
  end
end
