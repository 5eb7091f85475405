# frozen_string_literal: true

module TensorFlow
  module Autodiff
    # Elementwise functions of several tensors.
    module Rules
      def self.binary(*types, &) = rule(*types, broadcasts: true, &)
      private_class_method :binary

      binary(:Add, :AddV2) { |g| [g, g] }
      binary(:Sub) { |g| [g, -> { -g }] }
      binary(:Mul) { |g, x, y| [-> { g * conj(y) }, -> { g * conj(x) }] }
      binary(:MulNoNan) { |g, x, y| [-> { op(:MulNoNan, g, conj(y)) }, -> { op(:MulNoNan, conj(x), g) }] }
      binary(:Div, :RealDiv) { |g, _, y| [-> { g / conj(y) }, -> { -g * conj(out / y) }] }
      binary(:DivNoNan) { |g, _, y| [-> { op(:DivNoNan, g, conj(y)) }, -> { -g * conj(op(:DivNoNan, out, y)) }] }
      binary(:FloorMod) { |g, x, y| [g, -> { -g * op(:FloorDiv, x, y) }] }
      binary(:TruncateMod) { |g, x, y| [g, -> { g * Math.round((out - x) / y) }] }
      rule(:FloorDiv, :TruncateDiv) { nil }
      binary(:SquaredDifference) { |g, x, y| (g * (x - y) * 2).then { |dx| [dx, -> { -dx }] } }
      binary(:Atan2) { |g, y, x| (g / ((x * x) + (y * y))).then { |scaled| [-> { scaled * x }, -> { -scaled * y }] } }
      binary(:Complex) { |g| [-> { Math.real(g) }, -> { Math.imag(g) }] }
      binary(:NextAfter) { |g| [g, -> { Tf.zeros_like(g) }] }

      # A tie goes to x.
      {Maximum: :GreaterEqual, Minimum: :LessEqual}.each do |type, wins|
        binary(type) do |g, x, y|
          first = op(wins, x, y)
          [-> { Tf.where(first, g, 0) }, -> { Tf.where(first, 0, g) }]
        end
      end

      binary(:Pow) do |g, x, y|
        has_log = complex?(x) ? x.ne(0) : x > 0
        [-> { g * conj(y * (x**(y - 1))) }, -> { g * conj(out * Math.log(Tf.where(has_log, x, 1))) }]
      end

      # Where x is 0 the result is 0 whatever y is, and so is each gradient.
      binary(:Xlogy) { |g, x, y| [-> { g * Math.xlogy(cast_to(x.ne(0), x.dtype), y) }, -> { g * Math.xdivy(x, y) }] }
      binary(:Xlog1py) do |g, x, y|
        [-> { g * Math.xlog1py(cast_to(x.ne(0), x.dtype), y) }, -> { g * Math.xdivy(x, y + 1) }]
      end
      binary(:Xdivy) { |g, x, y| [-> { g * Math.xdivy(cast_to(x.ne(0), x.dtype), y) }, -> { -g * Math.xdivy(x, y * y) }] }

      binary(:Polygamma) { |g, n, x| [-> { no_gradient!("the order") }, -> { g * Math.polygamma(n + 1, x) }] }
      binary(:Zeta) { |g, x, q| [-> { no_gradient!("x") }, -> { -g * x * Math.zeta(x + 1, q) }] }
      {Igamma: 1, Igammac: -1}.each do |type, sign|
        binary(type) do |g, a, x|
          [-> { g * op(:IgammaGradA, a, x) * sign },
           -> { g * Math.exp(Math.xlogy(a - 1, x) - x - Math.lgamma(a)) * sign }]
        end
      end

      binary(:SelectV2) { |g, condition| [nil, -> { Tf.where(condition, g, 0) }, -> { Tf.where(condition, 0, g) }] }
      rule(:AddN) { |g, *inputs| [g] * inputs.size }
    end
  end
end
