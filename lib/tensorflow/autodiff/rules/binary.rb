# frozen_string_literal: true

module TensorFlow
  module Autodiff
    # Elementwise functions of several tensors.
    module Rules
      def self.binary(*types, &) = rule(*types, broadcasts: true, &)
      private_class_method :binary

      helpers do
        private

        def one_unless_zero(x) = cast_to(x.ne(0), x.dtype)
      end

      binary(:Add, :AddV2) { |g| [g, g] }
      binary(:Sub) { |g| [g, -> { -g }] }
      binary(:Mul) { |g, x, y| [-> { g * conj(y) }, -> { g * conj(x) }] }
      binary(:Div, :RealDiv) { |g, _, y| [-> { g / conj(y) }, -> { -g * conj(out / y) }] }
      binary(:FloorMod) { |g, x, y| [g, -> { -g * op(:FloorDiv, x, y) }] }
      binary(:TruncateMod) { |g, x, y| [g, -> { g * Math.round((out - x) / y) }] }
      binary(:Complex) { |g| [-> { Math.real(g) }, -> { Math.imag(g) }] }
      binary(:NextAfter) { |g| [g, -> { Tf.zeros_like(g) }] }
      rule(:FloorDiv, :TruncateDiv) { nil }
      rule(:AddN) { |g, *inputs| [g] * inputs.size }

      binary(:MulNoNan) do |g, x, y|
        [-> { op(:MulNoNan, g, conj(y)) }, -> { op(:MulNoNan, conj(x), g) }]
      end

      binary(:DivNoNan) do |g, _, y|
        [-> { op(:DivNoNan, g, conj(y)) }, -> { -g * conj(op(:DivNoNan, out, y)) }]
      end

      binary(:SquaredDifference) do |g, x, y|
        by_x = g * (x - y) * 2
        [by_x, -> { -by_x }]
      end

      binary(:Atan2) do |g, y, x|
        scaled = g / ((x * x) + (y * y))
        [-> { scaled * x }, -> { -scaled * y }]
      end

      # A tie goes to x.
      {Maximum: :GreaterEqual, Minimum: :LessEqual}.each do |type, comparison|
        binary(type) do |g, x, y|
          x_wins = op(comparison, x, y)
          [-> { Tf.where(x_wins, g, 0) }, -> { Tf.where(x_wins, 0, g) }]
        end
      end

      binary(:SelectV2) do |g, condition|
        [nil, -> { Tf.where(condition, g, 0) }, -> { Tf.where(condition, 0, g) }]
      end

      # Its condition may also be a vector that picks whole rows.
      rule(:Select) do |g, condition|
        zeros = Tf.zeros_like(g)
        [nil, -> { op(:Select, condition, g, zeros) }, -> { op(:Select, condition, zeros, g) }]
      end

      binary(:ClipByValue) do |g, x, low, high|
        [-> { Tf.where((x < low) | (x > high), 0, g) },
         -> { Tf.where(x < low, g, 0) },
         -> { Tf.where(x > high, g, 0) }]
      end

      binary(:Pow) do |g, x, y|
        has_log = complex?(x) ? x.ne(0) : x > 0
        [-> { g * conj(y * (x**(y - 1))) },
         -> { g * conj(out * Math.log(Tf.where(has_log, x, 1))) }]
      end

      # In these three, where x is 0 the result is 0 whatever y is, and so is each gradient.
      binary(:Xlogy) do |g, x, y|
        [-> { g * Math.xlogy(one_unless_zero(x), y) }, -> { g * Math.xdivy(x, y) }]
      end

      binary(:Xlog1py) do |g, x, y|
        [-> { g * Math.xlog1py(one_unless_zero(x), y) }, -> { g * Math.xdivy(x, y + 1) }]
      end

      binary(:Xdivy) do |g, x, y|
        [-> { g * Math.xdivy(one_unless_zero(x), y) }, -> { -g * Math.xdivy(x, y * y) }]
      end

      binary(:Polygamma) do |g, order, x|
        [-> { no_gradient!("the order") }, -> { g * Math.polygamma(order + 1, x) }]
      end

      binary(:Zeta) { |g, x, q| [-> { no_gradient!("x") }, -> { -g * x * Math.zeta(x + 1, q) }] }

      {Igamma: 1, Igammac: -1}.each do |type, sign|
        binary(type) do |g, a, x|
          [-> { g * op(:IgammaGradA, a, x) * sign },
           -> { g * Math.exp(Math.xlogy(a - 1, x) - x - Math.lgamma(a)) * sign }]
        end
      end
    end
  end
end
