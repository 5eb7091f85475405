# frozen_string_literal: true

module TensorFlow
  # Activations, and adding a bias.
  module NN
    class << self
      # Each element, or 0 where it is negative.
      #
      # @example
      #   Tf::NN.relu([-2.0, 3.0]) # => [0.0, 3.0]
      def relu(features) = op(:Relu, features)

      # Each element, clipped to the range from 0 to 6.
      #
      # @example
      #   Tf::NN.relu6([-2.0, 3.0, 9.0]) # => [0.0, 3.0, 6.0]
      def relu6(features) = op(:Relu6, features)

      # Each element, times `alpha:` where it is negative. Integers become floats. `alpha:` must be
      # known while tracing.
      #
      # @example
      #   Tf::NN.leaky_relu([-2, 3]) # => [-0.4, 3.0]
      def leaky_relu(features, alpha: 0.2)
        x = tensor(features)
        x = cast_to(x, :float) if integer?(x)
        op(:LeakyRelu, x, alpha: known(alpha))
      end

      # `relu(features)` and `relu(-features)`, joined along `axis:`, which so doubles in size.
      #
      # @example
      #   Tf::NN.crelu([-2.0, 3.0]) # => [0.0, 3.0, 2.0, 0.0]
      def crelu(features, axis: -1) = relu(Tf.concat([features, -tensor(features)], axis))

      # Each element `x`, or `exp(x) - 1` where it is negative.
      #
      # @example
      #   Tf::NN.elu([-1.0, 3.0]) # => [-0.63212, 3.0]
      def elu(features) = op(:Elu, features)

      # An `elu` that is scaled to keep a mean of 0 and a variance of 1 from layer to layer: about
      # `1.0507 * x`, or `1.7581 * (exp(x) - 1)` where `x` is negative.
      #
      # @example
      #   Tf::NN.selu([-50.0, 1.0]) # => [-1.7581, 1.0507]
      def selu(features) = op(:Selu, features)

      # Each element, times the probability that a standard normal draw is below it. `approximate:`
      # uses the common formula with `tanh`. An integer tensor raises.
      #
      # @example
      #   Tf::NN.gelu([-1.0, 1.0]) # => [-0.15866, 0.84134]
      def gelu(features, approximate: false)
        x = inexact(features)
        invalid!("gelu needs a float tensor, got #{x.dtype}") unless float?(x)
        return x * 0.5 * Math.erfc(-x * ::Math.sqrt(0.5)) unless approximate

        cubic = x + ((x**3) * 0.044715)
        x * 0.5 * (Math.tanh(cubic * ::Math.sqrt(2 / ::Math::PI)) + 1)
      end

      # `x * sigmoid(beta * x)` for each element `x`, also known as swish.
      #
      # @example
      #   Tf::NN.silu([0.0, 1.0]) # => [0.0, 0.73106]
      def silu(features, beta: 1.0)
        x = inexact(features)
        x * Math.sigmoid(x * beta)
      end

      # `x / (1 + abs(x))` for each element `x`, from -1 to 1.
      #
      # @example
      #   Tf::NN.softsign([-1.0, 3.0]) # => [-0.5, 0.75]
      def softsign(features) = op(:Softsign, features)

      # Turns scores into probabilities that add up to 1 along `axis:`, which is the last by
      # default. Each is in proportion to `exp` of its score.
      #
      # @example
      #   Tf::NN.softmax([0.0, Math.log(3)]) # => [0.25, 0.75]
      def softmax(logits, axis: nil)
        along_last_axis(inexact(logits), axis || -1) { |scores| op(:Softmax, scores) }
      end

      # The logarithm of `softmax`. It stays finite where a probability would round to 0.
      #
      # @example
      #   Tf::NN.log_softmax([0.0, 500.0]) # => [-500.0, 0.0]
      def log_softmax(logits, axis: nil)
        along_last_axis(inexact(logits), axis || -1) { |scores| op(:LogSoftmax, scores) }
      end

      # Adds a vector with one number for each channel. The channels are the last axis of `value`,
      # or axis 1 with a `data_format:` that puts them first.
      #
      # @example
      #   Tf::NN.bias_add([[1, 2], [3, 4]], [10, 20]) # => [[11, 22], [13, 24]]
      def bias_add(value, bias, data_format: nil)
        return op(:BiasAdd, value, bias) if data_format.nil? && tensor(value).num_dims != 1

        value, bias = unify(value, bias)
        # The op takes no vector.
        return Math.add(value, ranked(bias, 1, "bias"), axis: 0) if value.num_dims == 1

        op(:BiasAdd, value, bias, data_format: channels_first?(data_format) ? "NCHW" : "NHWC")
      end
    end
  end
end
