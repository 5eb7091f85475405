# frozen_string_literal: true

require_relative "functions/random_stream"

module TensorFlow
  # Python's tf.random. Draws repeat under a seed, and differ in each forked child.
  module Random
    extend Functions::Namespace

    functions do
      class << self
        # Starts the sequence of draws again; nil makes it unpredictable.
        def set_seed(seed)
          Functions::RandomStream.seed = seed && known_integer(seed, "seed")
          nil
        end

        # From `minval` up to but not including `maxval`, which is 1 by default and required for integers.
        def uniform(shape, minval: 0, maxval: nil, dtype: :float, seed: nil)
          dtype = Native.dtype(dtype)
          if Dispatch::Support::INTEGER_RANGES.key?(dtype)
            invalid!("an integer draw needs maxval:") if maxval.nil?
            return op(:StatelessRandomUniformIntV2, shape, *Functions::RandomStream.next_draw(seed), minval, maxval, dtype:)
          end
          unit = op(:StatelessRandomUniformV2, shape, *Functions::RandomStream.next_draw(seed), dtype:)
          return unit if minval.eql?(0) && maxval.nil?

          low, high = [minval, maxval || 1].map { |bound| tensor(bound, dtype) }
          (unit * (high - low)) + low
        end

        def normal(shape, mean: 0.0, stddev: 1.0, dtype: :float, seed: nil)
          (op(:StatelessRandomNormalV2, shape, *Functions::RandomStream.next_draw(seed), dtype:) * stddev) + mean
        end

        # Values more than two standard deviations out are drawn again.
        def truncated_normal(shape, mean: 0.0, stddev: 1.0, dtype: :float, seed: nil)
          (op(:StatelessTruncatedNormalV2, shape, *Functions::RandomStream.next_draw(seed), dtype:) * stddev) + mean
        end

        # Along the first axis.
        def shuffle(value, seed: nil)
          value = tensor(value)
          return value if value.shape == []

          Tf.gather(value, op(:StatelessShuffle, Tf.range(dims(value).first), *Functions::RandomStream.next_draw(seed)))
        end

        # Draws class indices from each row of unnormalised log-probabilities.
        def categorical(logits, num_samples, dtype: nil, seed: nil)
          pair = op(:StatelessRandomUniformFullIntV2, [2], *Functions::RandomStream.next_draw(seed), dtype: :int32)
          op(:StatelessMultinomial, inexact(logits), num_samples, pair, output_dtype: dtype)
        end
      end
    end
  end
end
