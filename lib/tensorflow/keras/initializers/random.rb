# frozen_string_literal: true

module TensorFlow
  module Keras
    module Initializers
      # Draws evenly between two bounds.
      class RandomUniform < Initializer
        Declaration.write(self) do
          settings minval: :any, maxval: :any, seed: :any
          short_names "uniform"
        end

        def initialize(minval: -0.05, maxval: 0.05, seed: nil, **options) = super

        # The lower bound.
        def minval = State.of(self)[:minval]

        # The upper bound.
        def maxval = State.of(self)[:maxval]

        # The seed of its random draws, or nil.
        def seed = State.of(self)[:seed]

        private

        def values(shape) = (SeedGenerator.new(seed).uniform(shape) * (maxval - minval)) + minval
      end

      # Draws from a normal distribution.
      class RandomNormal < Initializer
        Declaration.write(self) do
          settings mean: :any, stddev: :any, seed: :any
          short_names "normal"
        end

        def initialize(mean: 0.0, stddev: 0.05, seed: nil, **options) = super

        # The centre of the distribution.
        def mean = State.of(self)[:mean]

        # Its standard deviation.
        def stddev = State.of(self)[:stddev]

        # The seed of its random draws, or nil.
        def seed = State.of(self)[:seed]

        private

        def values(shape) = (SeedGenerator.new(seed).normal(shape) * stddev) + mean
      end

      # Draws from a normal distribution, within two standard deviations of its mean.
      class TruncatedNormal < RandomNormal
        private

        def values(shape) = (SeedGenerator.new(seed).truncated_normal(shape) * stddev) + mean
      end

      # A random matrix whose rows or columns are orthonormal. All axes but the last count as its
      # rows.
      class Orthogonal < Initializer
        Declaration.write(self) { settings gain: :any, seed: :any }

        def initialize(gain: 1.0, seed: nil, **options) = super

        # The factor for the matrix.
        def gain = State.of(self)[:gain]

        # The seed of its random draws, or nil.
        def seed = State.of(self)[:seed]

        private

        def values(shape)
          Backend.invalid!("Orthogonal cannot make a scalar") if shape.empty?
          rows = Backend.product(shape[..-2])
          columns = shape.last
          tall = SeedGenerator.new(seed).normal([rows, columns].sort.reverse)
          q, r = Linalg.qr(tall)
          q *= Math.sign(Linalg.diag_part(r))
          q = Tf.transpose(q) if rows < columns
          Tf.reshape(q, shape) * gain
        end
      end
    end
  end
end
