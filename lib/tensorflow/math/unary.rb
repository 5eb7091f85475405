# frozen_string_literal: true

module TensorFlow
  # Elementwise functions of one tensor.
  module Math
    define_ops "x",
               acos: :Acos, acosh: :Acosh, asin: :Asin, asinh: :Asinh, atan: :Atan, atanh: :Atanh, ceil: :Ceil,
               cos: :Cos, cosh: :Cosh, exp: :Exp, expm1: :Expm1, floor: :Floor, invert_permutation: :InvertPermutation,
               is_finite: :IsFinite, is_inf: :IsInf, is_nan: :IsNan, log: :Log, log1p: :Log1p, logical_not: :LogicalNot,
               negative: :Neg, reciprocal: :Reciprocal, rint: :Rint, round: :Round, rsqrt: :Rsqrt, sigmoid: :Sigmoid,
               sign: :Sign, sin: :Sin, sinh: :Sinh, sqrt: :Sqrt, square: :Square, tan: :Tan, tanh: :Tanh
    define_ops "features", softplus: :Softplus

    class << self
      def abs(x)
        x = tensor(x)
        complex?(x) ? op(:ComplexAbs, x, Tout: real_dtype(x)) : op(:Abs, x)
      end

      def real(input)
        x = numeric(input)
        complex?(x) ? op(:Real, x, Tout: real_dtype(x)) : x
      end

      def imag(input)
        x = numeric(input)
        complex?(x) ? op(:Imag, x, Tout: real_dtype(x)) : Tf.zeros_like(x)
      end

      def angle(input)
        x = inexact(input)
        complex?(x) ? op(:Angle, x, Tout: real_dtype(x)) : Tf.where(x < 0, Tf.ones_like(x) * ::Math::PI, 0)
      end

      def conj(x)
        x = numeric(x)
        complex?(x) ? op(:Conj, x) : x
      end

      def log_sigmoid(x) = -softplus(-inexact(x))
      def reciprocal_no_nan(x) = op(:DivNoNan, 1, x)

      private

      def numeric(value)
        x = tensor(value)
        float?(x) || integer?(x) || complex?(x) ? x : invalid!("expected a numeric tensor, got #{x.dtype}")
      end
    end
  end
end
