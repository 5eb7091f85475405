# frozen_string_literal: true

module TensorFlow
  # Activations and dropout.
  module NN
    define_ops "features", elu: :Elu, relu: :Relu, relu6: :Relu6, selu: :Selu, softsign: :Softsign

    class << self
      def leaky_relu(features, alpha: 0.2)
        x = tensor(features)
        op(:LeakyRelu, integer?(x) ? cast_to(x, :float) : x, alpha: known(alpha))
      end

      def crelu(features, axis: -1) = relu(Tf.concat([features, -tensor(features)], axis))

      def gelu(features, approximate: false)
        x = inexact(features)
        invalid!("gelu needs a float tensor, got #{x.dtype}") unless float?(x)
        return x * 0.5 * Math.erfc(x * -::Math.sqrt(0.5)) unless approximate

        x * 0.5 * (Math.tanh((x + ((x**3) * 0.044715)) * ::Math.sqrt(2 / ::Math::PI)) + 1)
      end

      def silu(features, beta: 1.0)
        x = inexact(features)
        x * Math.sigmoid(x * beta)
      end

      def softmax(logits, axis: nil) = along_last_axis(inexact(logits), axis || -1) { op(:Softmax, _1) }
      def log_softmax(logits, axis: nil) = along_last_axis(inexact(logits), axis || -1) { op(:LogSoftmax, _1) }

      def bias_add(value, bias, data_format: nil)
        return op(:BiasAdd, value, bias) if data_format.nil? && tensor(value).num_dims != 1

        value, bias = unify(value, bias)
        return Math.add(value, ranked(bias, 1, "bias"), axis: 0) if value.num_dims == 1

        op(:BiasAdd, value, bias, data_format: channels_first?(data_format) ? "NCHW" : "NHWC")
      end

      # Zeroes each element with probability `rate`, and scales the rest to keep the mean.
      def dropout(x, rate, noise_shape: nil, seed: nil)
        x, rate_tensor = unify(inexact(x), rate)
        fits = rate.is_a?(Numeric) ? rate >= 0 && rate < 1 : (ranked(rate_tensor, 0, "rate") >= 0) & (rate_tensor < 1)
        check(fits, "rate must be at least 0 and below 1")
        return x if rate.is_a?(Numeric) && rate.zero?

        noise_shape = noise_shape.zip(dims(x)).map { |size, own| size || own } if noise_shape.is_a?(Array)
        kept = Random.uniform(noise_shape || shape_of(x), dtype: x.dtype, seed:) >= rate_tensor
        Tf.where(kept, x / (1 - rate_tensor), 0)
      end
    end
  end
end
