# frozen_string_literal: true

module TensorFlow
  # Random draws, and their seed.
  module Random
    class << self
      # Starts the sequence of draws again from an Integer, so that a run can be repeated. nil makes
      # it unpredictable. Returns nil.
      #
      # @example
      #   Tf::Random.set_seed(7)
      #   first = Tf::Random.normal([3])
      #   Tf::Random.set_seed(7)
      #   Tf::Random.normal([3]) == first # => true
      #   Tf::Random.set_seed(nil)
      def set_seed(seed)
        Functions::RandomStream.seed = seed && known_integer(seed, "seed")
        nil
      end

      # A tensor of that shape, drawn evenly from `minval:` up to, but not including, `maxval:`. For
      # floats that is 1 by default. An integer `dtype:` needs it.
      #
      # @example
      #   dice = Tf::Random.uniform([1000], minval: 1, maxval: 7, dtype: :int32)
      #   dice.value.uniq.sort # => [1, 2, 3, 4, 5, 6]
      def uniform(shape, minval: 0, maxval: nil, dtype: :float, seed: nil)
        dtype = Native.dtype(dtype)
        if Dispatch::Support::INTEGER_RANGES.key?(dtype)
          invalid!("an integer draw needs maxval:") if maxval.nil?
          return op(:StatelessRandomUniformIntV2, shape, *next_draw(seed), minval, maxval, dtype:)
        end

        fractions = op(:StatelessRandomUniformV2, shape, *next_draw(seed), dtype:)
        return fractions if minval.eql?(0) && maxval.nil?

        low = tensor(minval, dtype)
        high = tensor(maxval || 1, dtype)
        (fractions * (high - low)) + low
      end

      # A tensor of that shape, drawn from a normal distribution. `mean:` and `stddev:` may be
      # tensors that broadcast against it.
      #
      # @example
      #   heights = Tf::Random.normal([10_000], mean: 170.0, stddev: 5.0)
      #   Tf.reduce_mean(heights).value.round # => 170
      def normal(shape, mean: 0.0, stddev: 1.0, dtype: :float, seed: nil)
        standard = op(:StatelessRandomNormalV2, shape, *next_draw(seed), dtype:)
        (standard * stddev) + mean
      end

      # Like `normal`, but a value more than two `stddev:` from the mean is drawn again. So the
      # result spreads about 12% less than `stddev:` says.
      #
      # @example
      #   Tf.reduce_max(Tf.abs(Tf::Random.truncated_normal([1000]))) <= 2 # => true
      def truncated_normal(shape, mean: 0.0, stddev: 1.0, dtype: :float, seed: nil)
        standard = op(:StatelessTruncatedNormalV2, shape, *next_draw(seed), dtype:)
        (standard * stddev) + mean
      end

      # The rows of a tensor in a random order. Only the first axis is shuffled.
      #
      # @example
      #   Tf::Random.shuffle([[1, 2], [3, 4]]).value.sort # => [[1, 2], [3, 4]]
      def shuffle(value, seed: nil)
        value = tensor(value)
        return value if value.shape == []

        order = op(:StatelessShuffle, Tf.range(dims(value).first), *next_draw(seed))
        Tf.gather(value, order)
      end

      # Draws `num_samples` class indices for each row of `logits`, which is `[batch, classes]`. The
      # result is `[batch, num_samples]`, in int64 by default.
      #
      # The classes have the probabilities `NN.softmax(logits)`, so take the logarithm of
      # probabilities first.
      #
      # @example
      #   Tf::Random.categorical(Tf::Math.log([[0.0, 1.0, 0.0]]), 3) # => [[1, 1, 1]]
      def categorical(logits, num_samples, dtype: nil, seed: nil)
        # This op takes a seed of two integers, and no key and counter.
        op_seed = op(:StatelessRandomUniformFullIntV2, [2], *next_draw(seed), dtype: :int32)
        op(:StatelessMultinomial, inexact(logits), num_samples, op_seed, output_dtype: dtype)
      end

      private

      def next_draw(seed) = Functions::RandomStream.next_draw(seed)
    end
  end
end
