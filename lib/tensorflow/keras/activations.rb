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

        # The greater of x and 0.
        def relu(x) = NN.relu(x)

        # x, held between 0 and 6.
        def relu6(x) = NN.relu6(x)

        # x above zero, and `0.2 * x` below.
        def leaky_relu(x) = NN.leaky_relu(x, alpha: 0.2)

        # x above zero, and `exp(x) - 1` below.
        def elu(x) = NN.elu(x)

        # `elu`, scaled so that a deep stack keeps its mean and variance.
        def selu(x) = NN.selu(x)

        # x times the standard normal probability of a value below x.
        def gelu(x) = NN.gelu(x)

        # `x * sigmoid(x)`.
        def silu(x) = x * sigmoid(x)

        # Another name for `silu`.
        alias swish silu

        # `x * tanh(softplus(x))`.
        def mish(x) = x * tanh(softplus(x))

        # `1 / (1 + exp(-x))`.
        def sigmoid(x) = Math.sigmoid(x)

        # A straight ramp from 0 at -3 to 1 at 3.
        def hard_sigmoid(x) = relu6(x + 3) / 6

        # `x * hard_sigmoid(x)`.
        def hard_silu(x) = x * hard_sigmoid(x)

        # Another name for `hard_silu`.
        alias hard_swish hard_silu

        # The hyperbolic tangent.
        def tanh(x) = Math.tanh(x)

        # `exp(x)`.
        def exponential(x) = Math.exp(x)

        # `log(exp(x) + 1)`.
        def softplus(x) = Math.softplus(x)

        # `x / (abs(x) + 1)`.
        def softsign(x) = NN.softsign(x)

        # Probabilities that sum to 1 along the last axis.
        def softmax(x) = NN.softmax(x)

        # The logarithm of `softmax`, without its rounding errors.
        def log_softmax(x) = NN.log_softmax(x)

        # A lambda, from a name or nil. Anything callable is given back as it is.
        #
        # @example
        #   Tf::Keras::Activations.get("tanh").call(Tf.constant(0.0)) # => 0.0
        def get(identifier)
          identifier.respond_to?(:call) ? identifier : method(known(identifier)).to_proc
        end

        # @api private
        # The name as a Symbol in lower case, or the callable itself.
        def known(identifier)
          return identifier if identifier.respond_to?(:call)

          names = singleton_methods(false).sort - %i[get known]
          found = names.find { |name| name.name.casecmp?((identifier || :linear).to_s) }
          return found if found

          raise NotFoundError, "there is no activation #{identifier.inspect[0, 200]}; " \
                               "there are #{names.join(", ")}"
        end
      end
    end
  end
end
