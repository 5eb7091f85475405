# frozen_string_literal: true

module TensorFlow
  module Keras
    # Activations, by the names that layers take.
    #
    # @example
    #   Tf::Keras::Activations.relu(Tf.constant([-1.0, 2.0])) # => [0.0, 2.0]
    module Activations
      class << self
        # Gives x itself.
        def linear(x) = x

        # The greater of x and 0. With options, values up to `threshold:` give their distance from
        # it times `negative_slope:`, and no result is above `max_value:`.
        def relu(x, negative_slope: 0.0, max_value: nil, threshold: 0.0)
          x = Backend.tensor(x)
          y = threshold.zero? ? NN.relu(x) : Tf.where(x > threshold, x, 0)
          y = Tf.clip_by_value(y, 0, max_value) if max_value
          negative_slope.zero? ? y : y - (NN.relu(threshold - x) * negative_slope)
        end

        # x, held between 0 and 6.
        def relu6(x) = NN.relu6(x)

        # x above zero, and `negative_slope * x` below.
        def leaky_relu(x, negative_slope: 0.2) = NN.leaky_relu(x, alpha: negative_slope)

        # x above zero, and `alpha * (exp(x) - 1)` below.
        def elu(x, alpha: 1.0)
          y = NN.elu(x)
          alpha == 1 ? y : Tf.where(y > 0, y, y * alpha)
        end

        # x above zero, and `alpha * (exp(x / alpha) - 1)` below.
        def celu(x, alpha: 1.0)
          Backend.invalid!("celu needs an alpha other than 0") if alpha.zero?

          Tf.where(x > 0, x, Math.expm1(Math.minimum(x, 0) / alpha) * alpha)
        end

        # `elu`, scaled so that a deep stack keeps its mean and variance.
        def selu(x) = NN.selu(x)

        # x times the standard normal probability of a value below x. `approximate:` estimates that
        # with `tanh`.
        def gelu(x, approximate: false) = NN.gelu(x, approximate:)

        # The first half of x along an axis, times the `sigmoid` of the second half.
        def glu(x, axis: -1)
          x = Backend.tensor(x)
          size = x.shape && x.shape[Backend.axis_in(axis, x.shape.size)]
          Backend.invalid!("glu cannot halve axis #{axis} of shape #{x.shape}") if size&.odd?

          values, gates = Tf.split(x, 2, axis:)
          values * sigmoid(gates)
        end

        # `x * sigmoid(x)`.
        def silu(x) = x * sigmoid(x)

        # Another name for `silu`.
        alias swish silu

        # `x * tanh(softplus(x))`.
        def mish(x) = x * tanh(softplus(x))

        # `1 / (1 + exp(-x))`.
        def sigmoid(x) = Math.sigmoid(x)

        # The logarithm of `sigmoid`, without its rounding errors.
        def log_sigmoid(x) = Math.log_sigmoid(x)

        # A straight ramp from 0 at -1 to 1 at 1.
        def sparse_sigmoid(x) = Tf.where(Math.abs(x) < 1, (x + 1) / 2, (Math.sign(x) + 1) / 2)

        # A straight ramp from 0 at -3 to 1 at 3.
        def hard_sigmoid(x) = relu6(x + 3) / 6

        # `x * hard_sigmoid(x)`.
        def hard_silu(x) = x * hard_sigmoid(x)

        # Another name for `hard_silu`.
        alias hard_swish hard_silu

        # The hyperbolic tangent.
        def tanh(x) = Math.tanh(x)

        # x, held between -1 and 1.
        def hard_tanh(x) = Tf.clip_by_value(x, -1, 1)

        # `x - tanh(x)`.
        def tanh_shrink(x) = x - tanh(x)

        # 0 where x is within `threshold:` of zero, and x elsewhere.
        def hard_shrink(x, threshold: 0.5) = Tf.where(Math.abs(x) > threshold, x, 0)

        # x, moved towards zero by `threshold:` and no further than zero.
        def soft_shrink(x, threshold: 0.5) = x - Tf.clip_by_value(x, -threshold, threshold)

        # x above `threshold`, and `default_value` elsewhere. It needs all three arguments, so a
        # layer cannot take it by name.
        def threshold(x, threshold, default_value) = Tf.where(x > threshold, x, default_value)

        # `exp(x)`.
        def exponential(x) = Math.exp(x)

        # `log(exp(x) + 1)`.
        def softplus(x) = Math.softplus(x)

        # 0 below -1, x above 1, and a parabola that joins the two.
        def sparse_plus(x) = Tf.where(x < 1, Math.square(relu(x + 1)) / 4, x)

        # `(x + sqrt(x * x + b)) / 2`.
        def squareplus(x, b: 4) = (x + Math.sqrt(Math.square(x) + b)) / 2

        # `x / (abs(x) + 1)`.
        def softsign(x) = NN.softsign(x)

        # Probabilities that sum to 1 along an axis.
        def softmax(x, axis: -1) = NN.softmax(x, axis:)

        # The logarithm of `softmax`, without its rounding errors.
        def log_softmax(x, axis: -1) = NN.log_softmax(x, axis:)

        # The probabilities that are nearest to x along an axis. Unlike in `softmax`, some may be 0.
        #
        # @example
        #   Tf::Keras::Activations.sparsemax(Tf.constant([1.0, 0.5, -1.0])) # => [0.75, 0.25, 0.0]
        def sparsemax(x, axis: -1)
          sorted = Tf.sort(x, axis:, direction: "DESCENDING")
          counts = Math.cumsum(Tf.ones_like(sorted), axis:)
          # Lowering the k largest by the kth of these makes them sum to 1.
          cuts = (Math.cumsum(sorted, axis:) - 1) / counts
          relu(x - Math.reduce_max(cuts, axis:, keepdims: true))
        end

        # A lambda, from a name or nil. Anything callable is given back as it is.
        #
        # @example
        #   Tf::Keras::Activations.get("tanh").call(Tf.constant(0.0)) # => 0.0
        def get(identifier)
          found = known(identifier)
          found.is_a?(Symbol) ? method(found).to_proc : found
        end

        # @api private
        # The name as a Symbol in lower case, or the callable itself.
        def known(identifier)
          return identifier if identifier.respond_to?(:call)
          return Saving::SteepHardSigmoid if Saving::SteepHardSigmoid::DESCRIBED.eql?(identifier)

          custom = Registry[identifier.to_s]
          return custom if custom.respond_to?(:call)

          names = singleton_methods(false).sort - %i[get known threshold]
          found = names.find { |name| name.name.casecmp?((identifier || :linear).to_s) }
          return found if found

          raise NotFoundError, "there is no activation #{identifier.inspect[0, 200]}; " \
                               "there are #{names.join(", ")}"
        end
      end
    end
  end
end
