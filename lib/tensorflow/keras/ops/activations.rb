# frozen_string_literal: true

module TensorFlow
  module Keras
    # Activations, and scaling to a norm.
    module Ops
      class << self
        # The greater of x and 0.
        def relu(x) = NN.relu(x)

        # x, held between 0 and 6.
        def relu6(x) = NN.relu6(x)

        # x above zero, and `negative_slope * x` below.
        def leaky_relu(x, negative_slope: 0.2) = NN.leaky_relu(floating(x), alpha: negative_slope)

        # x above zero, and `alpha * (exp(x) - 1)` below.
        def elu(x, alpha: 1.0) = Activations.elu(floating(x), alpha:)

        # `elu`, scaled so that a deep stack keeps its mean and variance.
        def selu(x) = NN.selu(floating(x))

        # x times the standard normal probability of a value below x. Unlike the activation of that
        # name, it approximates by default.
        def gelu(x, approximate: true) = NN.gelu(floating(x), approximate:)

        # `1 / (1 + exp(-x))`.
        def sigmoid(x) = Math.sigmoid(floating(x))

        # The logarithm of `sigmoid`, without its rounding errors.
        def log_sigmoid(x) = Math.log_sigmoid(floating(x))

        # A straight ramp from 0 at -3 to 1 at 3.
        def hard_sigmoid(x) = Activations.hard_sigmoid(floating(x))

        # `x * sigmoid(x)`.
        def silu(x) = Activations.silu(floating(x))

        # The same as `silu`.
        def swish(x) = silu(x)

        # `x * hard_sigmoid(x)`.
        def hard_silu(x) = Activations.hard_silu(floating(x))

        # The same as `hard_silu`.
        def hard_swish(x) = hard_silu(x)

        # `log(exp(x) + 1)`.
        def softplus(x) = Math.softplus(floating(x))

        # `x / (abs(x) + 1)`.
        def softsign(x) = NN.softsign(floating(x))

        # Probabilities that sum to 1 along one axis or several. nil stands for all.
        def softmax(x, axis: -1)
          axis.is_a?(Integer) ? NN.softmax(floating(x), axis:) : exp(log_softmax(x, axis:))
        end

        # The logarithm of `softmax`, without its rounding errors.
        def log_softmax(x, axis: -1)
          x = floating(x)
          axis.is_a?(Integer) ? NN.log_softmax(x, axis:) : x - logsumexp(x, axis:, keepdims: true)
        end

        # Scales x to a norm of 1 along an axis. A norm below `epsilon:`, by default 1e-7, counts as
        # that.
        #
        # @example
        #   Tf::Keras::Ops.normalize([1, 3], order: 1) # => [0.25, 0.75]
        def normalize(x, axis: -1, order: 2, epsilon: nil)
          unless order.is_a?(Integer) && order.positive?
            invalid!("order must be a positive Integer, got #{brief(order)}")
          end

          x = floating(x)
          epsilon ||= Backend::EPSILON
          return Math.l2_normalize(x, axis:, epsilon: epsilon**2) if order == 2

          x / maximum(Tf.norm(x, ord: order, axis:, keepdims: true), epsilon)
        end

        private

        # Python's `keras.activations` makes this node, so only a file asks for it.
        def re_lu(x, negative_slope: 0.0, max_value: nil, threshold: 0.0)
          y = Activations.relu(Backend.floats(x), negative_slope:, max_value:, threshold:)
          cast_to(y, tensor(x).dtype)
        end
      end
    end
  end
end
