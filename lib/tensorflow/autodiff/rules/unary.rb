# frozen_string_literal: true

module TensorFlow
  module Autodiff
    # Elementwise functions of one tensor.
    module Rules
      ROOT_PI = ::Math.sqrt(::Math::PI)

      pass_on(:Identity, :IdentityN, :ReadVariableOp, :Snapshot, :DeepCopy, :PlaceholderWithDefault)
      pass_on(:EnsureShape, :GuaranteeConst, :CheckNumerics, :CheckNumericsV2)
      rule(:StopGradient, :ZerosLike, :OnesLike, :Floor, :Ceil, :Round, :Rint) { nil }
      rule(:Sign) { |_, x| complex?(x) ? no_gradient!("a complex input") : Tf.zeros_like(x) }
      rule(:Cast) { |g, x| cast_to(g, x.dtype) }
      rule(:Neg) { |g, _| -g }
      rule(:Abs) { |g, x| g * Math.sign(x) }

      # The derivative, from x and the result y.
      {
        Square: ->(x, _) { x * 2 },
        Exp: ->(_, y) { y },
        Expm1: ->(_, y) { y + 1 },
        Log: ->(x, _) { 1 / x },
        Log1p: ->(x, _) { 1 / (x + 1) },
        Sin: ->(x, _) { Math.cos(x) },
        Cos: ->(x, _) { -Math.sin(x) },
        Tan: ->(_, y) { (y * y) + 1 },
        Sinh: ->(x, _) { Math.cosh(x) },
        Cosh: ->(x, _) { Math.sinh(x) },
        Asin: ->(x, _) { Math.rsqrt(1 - (x * x)) },
        Acos: ->(x, _) { -Math.rsqrt(1 - (x * x)) },
        Atan: ->(x, _) { 1 / ((x * x) + 1) },
        Asinh: ->(_, y) { 1 / Math.cosh(y) },
        Acosh: ->(_, y) { 1 / Math.sinh(y) },
        Atanh: ->(x, _) { 1 / (1 - (x * x)) },
        Erf: ->(x, _) { Math.exp(-x * x) * (2 / ROOT_PI) },
        Erfc: ->(x, _) { Math.exp(-x * x) * (-2 / ROOT_PI) },
        Erfinv: ->(_, y) { Math.exp(y * y) * (ROOT_PI / 2) },
        Ndtri: ->(_, y) { Math.exp(y * y / 2) * (ROOT_PI * ::Math.sqrt(2)) },
        Lgamma: ->(x, _) { Math.digamma(x) },
        Digamma: ->(x, _) { Math.polygamma(1, x) },
        BesselI0: ->(x, _) { Math.bessel_i1(x) },
        BesselI0e: ->(x, y) { Math.bessel_i1e(x) - (Math.sign(x) * y) },
        BesselI1: lambda do |x, y|
          Tf.where(x.eq(0), 0.5, Math.bessel_i0(x) - Math.divide_no_nan(y, x))
        end,
        BesselI1e: lambda do |x, y|
          Tf.where(x.eq(0), 0.5, Math.bessel_i0e(x) - (Math.sign(x) * y) - Math.divide_no_nan(y, x))
        end
      }.each { |type, derivative| rule(type) { |g, x| g * conj(derivative.call(x, out)) } }

      # These have fused kernels, which in turn need rules for second derivatives.
      %i[Reciprocal Sqrt Rsqrt].each { |type| rule(type) { |g| op(:"#{type}Grad", out, g) } }
      {
        ReciprocalGrad: ->(y) { y * -2 },
        SqrtGrad: ->(y) { -0.5 / (y * y) },
        RsqrtGrad: ->(y) { y * y * -1.5 }
      }.each do |type, by_y|
        rule(type) do |g, y, dy|
          [-> { conj(g) * dy * conj(by_y.call(y)) }, -> { op(type, conj(y), g) }]
        end
      end

      # Unlike those above, these two kernels do not conjugate y themselves.
      {Sigmoid: ->(y) { 1 - (y * 2) }, Tanh: ->(y) { y * -2 }}.each do |type, by_y|
        fused = :"#{type}Grad"
        rule(type) { |g| op(fused, conj(out), g) }
        rule(fused) do |g, y, dy|
          [-> { g * conj(dy * by_y.call(y)) }, -> { op(fused, conj(y), g) }]
        end
      end

      rule(:Real) { |g| Tf.complex(g, 0) }
      rule(:Imag) { |g| Tf.complex(0, g) }
      rule(:Conj) { |g| conj(g) }
      rule(:ComplexAbs) { |g, x| x * Tf.complex(Math.divide_no_nan(g, out), 0) }
      rule(:Angle) { |g, x| Tf.complex(0, g) / conj(x) }
    end
  end
end
