# frozen_string_literal: true

module TensorFlow
  # Running totals along an axis.
  module Math
    class << self
      # The running sum along `axis:`, in the shape of `x`. With `exclusive:` each sum leaves out
      # its own element, and with `reverse:` the sums run from the end.
      #
      # @example
      #   Tf::Math.cumsum([1, 2, 3]) # => [1, 3, 6]
      #   Tf::Math.cumsum([1, 2, 3], exclusive: true) # => [0, 1, 3]
      #   Tf::Math.cumsum([1, 2, 3], reverse: true) # => [6, 5, 3]
      def cumsum(x, axis: 0, exclusive: false, reverse: false)
        op(:Cumsum, x, axis, exclusive:, reverse:)
      end

      # The running product along `axis:`, with the options of `cumsum`.
      #
      # @example
      #   Tf::Math.cumprod([2, 3, 4]) # => [2, 6, 24]
      #   Tf::Math.cumprod([2, 3, 4], exclusive: true) # => [1, 2, 6]
      def cumprod(x, axis: 0, exclusive: false, reverse: false)
        op(:Cumprod, x, axis, exclusive:, reverse:)
      end

      # `log(cumsum(exp(x)))`, with the options of `cumsum`. Large elements do not overflow. It has
      # no gradient.
      #
      # @example
      #   Tf::Math.cumulative_logsumexp([0.0, 0.0, 500.0]) # => [0.0, Math.log(2), 500.0]
      def cumulative_logsumexp(x, axis: 0, exclusive: false, reverse: false)
        op(:CumulativeLogsumexp, x, axis, exclusive:, reverse:)
      end
    end
  end
end
