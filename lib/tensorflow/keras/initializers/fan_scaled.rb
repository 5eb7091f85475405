# frozen_string_literal: true

module TensorFlow
  module Keras
    module Initializers
      # Draws values whose variance is a scale divided by the weight's fan: its number of inputs, of
      # outputs, or the mean of the two.
      class FanScaled < Initializer
        # The standard deviation of a unit normal that is cut at two.
        TRUNCATED_STDDEV = 0.87962566103423978
        private_constant :TRUNCATED_STDDEV

        Declaration.write(self) { fixed input_axes: nil, output_axes: nil }

        # The seed of its random draws, or nil.
        def seed = State.of(self)[:seed]

        private

        def scaled(shape, scale, mode, distribution)
          stddev = ::Math.sqrt(scale.fdiv([fan(shape, mode), 1].max))
          random = SeedGenerator.new(seed)
          case distribution
          when "uniform" then ((random.uniform(shape) * 2) - 1) * (stddev * ::Math.sqrt(3))
          when "untruncated_normal" then random.normal(shape) * stddev
          else random.truncated_normal(shape) * (stddev / TRUNCATED_STDDEV)
          end
        end

        def fan(shape, mode)
          *window, inputs, outputs = shape.size > 1 ? shape : [shape.first || 1] * 2
          units = {"fan_in" => inputs, "fan_out" => outputs, "fan_avg" => (inputs + outputs) / 2.0}
          units.fetch(mode) * Backend.product(window)
        end
      end
      private_constant :FanScaled

      # Those with a fixed scale, fan and distribution.
      class FanPreset < FanScaled
        Declaration.write(self) { settings seed: :any }

        def initialize(seed: nil, **options) = super
      end
      private_constant :FanPreset

      # Draws values of variance `scale / fan`. The Glorot, He and Lecun initializers are cases of
      # it.
      class VarianceScaling < FanScaled
        Declaration.write(self) do
          settings scale: (0..), mode: %w[fan_in fan_out fan_avg],
                   distribution: %w[uniform normal truncated_normal untruncated_normal], seed: :any
        end

        def initialize(scale: 1.0, mode: "fan_in", distribution: "truncated_normal", seed: nil,
                       **options)
          super
        end

        # The variance for a fan of 1.
        def scale = State.of(self)[:scale]

        # What the fan counts: `"fan_in"` the inputs, `"fan_out"` the outputs, and `"fan_avg"` their
        # mean.
        def mode = State.of(self)[:mode]

        # `"uniform"`, `"untruncated_normal"`, or a normal that is cut at two standard deviations:
        # `"truncated_normal"` or `"normal"`.
        def distribution = State.of(self)[:distribution]

        private

        def values(shape) = scaled(shape, scale, mode, distribution)
      end

      # Uniform, with variance `2 / (inputs + outputs)`.
      class GlorotUniform < FanPreset
        private

        def values(shape) = scaled(shape, 1, "fan_avg", "uniform")
      end

      # Truncated normal, with variance `2 / (inputs + outputs)`.
      class GlorotNormal < FanPreset
        private

        def values(shape) = scaled(shape, 1, "fan_avg", "truncated_normal")
      end

      # Uniform, with variance `2 / inputs`.
      class HeUniform < FanPreset
        private

        def values(shape) = scaled(shape, 2, "fan_in", "uniform")
      end

      # Truncated normal, with variance `2 / inputs`.
      class HeNormal < FanPreset
        private

        def values(shape) = scaled(shape, 2, "fan_in", "truncated_normal")
      end

      # Uniform, with variance `1 / inputs`.
      class LecunUniform < FanPreset
        private

        def values(shape) = scaled(shape, 1, "fan_in", "uniform")
      end

      # Truncated normal, with variance `1 / inputs`.
      class LecunNormal < FanPreset
        private

        def values(shape) = scaled(shape, 1, "fan_in", "truncated_normal")
      end
    end
  end
end
