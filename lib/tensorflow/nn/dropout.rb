# frozen_string_literal: true

module TensorFlow
  # Dropout.
  module NN
    class << self
      # Sets each element to 0 with the probability `rate`, which must be below 1. The rest are
      # divided by `1 - rate`, to keep the mean. It does so on every call, so leave it out when you
      # predict.
      #
      # `noise_shape:` is the shape of the random mask, which broadcasts: along an axis of size 1
      # all elements share their fate, and nil stands for the size in `x`. `seed:` is as in
      # `Tf::Random`.
      #
      # @example
      #   dropped = Tf::NN.dropout(Tf.ones([1000], dtype: :float), 0.5)
      #   dropped.value.uniq.sort # => [0.0, 2.0]
      def dropout(x, rate, noise_shape: nil, seed: nil)
        x, rate_tensor = unify(inexact(x), rate)
        check_dropout_rate(rate.is_a?(Numeric) ? rate : ranked(rate_tensor, 0, "rate"))
        return x if rate.is_a?(Numeric) && rate.zero?

        noise = Random.uniform(mask_shape(x, noise_shape), dtype: x.dtype, seed:)
        Tf.where(noise >= rate_tensor, x / (1 - rate_tensor), 0)
      end

      private

      def check_dropout_rate(rate)
        check((rate >= 0) & (rate < 1), "rate must be at least 0 and below 1")
      end

      def mask_shape(x, noise_shape)
        return noise_shape || shape_of(x) unless noise_shape.is_a?(Array)

        # Broadcasting lines the shapes up at their ends.
        pairs = noise_shape.reverse.zip(dims(x).reverse).reverse
        pairs.map { |given_size, size_in_x| given_size || size_in_x }
      end
    end
  end
end
