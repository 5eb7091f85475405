# frozen_string_literal: true

module TensorFlow
  module Keras
    # First values for weights. With `seed:`, each call gives the same values.
    module Initializers
      extend Catalog

      # A subclass defines `values(shape)`.
      class Initializer
        include Configurable

        def initialize(*arguments, **options) = configure(arguments, options)

        # A tensor of first values.
        def call(shape, dtype: :float) = Tf.cast(values(shape), dtype)

        private

        def random = SeedGenerator.new(seed)
      end

      # All zeros.
      class Zeros < Initializer
        private

        def values(shape) = Tf.zeros(shape)
      end

      # All ones.
      class Ones < Initializer
        private

        def values(shape) = Tf.ones(shape)
      end

      # One number, or values that broadcast to the shape.
      class Constant < Initializer
        settings value: 0.0

        private

        def values(shape) = Tf.broadcast_to(value, shape)
      end

      # Uniform between two bounds.
      class RandomUniform < Initializer
        settings minval: -0.05, maxval: 0.05, seed: nil

        private

        def values(shape) = (random.uniform(shape) * (maxval - minval)) + minval
      end

      # Normal.
      class RandomNormal < Initializer
        settings mean: 0.0, stddev: 0.05, seed: nil

        private

        def values(shape) = (random.normal(shape) * stddev) + mean
      end

      # Normal, within two standard deviations.
      class TruncatedNormal < RandomNormal
        private

        def values(shape) = (random.truncated_normal(shape) * stddev) + mean
      end

      # Scales the variance by the number of inputs or outputs.
      class FanScaled < Initializer
        # The standard deviation of a unit normal that is cut at two.
        TRUNCATED_STDDEV = 0.87962566103423978

        fixed input_axes: nil, output_axes: nil

        private

        def scaled(shape, scale, mode, distribution)
          stddev = ::Math.sqrt(scale.fdiv([fan(shape, mode), 1].max))
          case distribution
          when "uniform" then ((random.uniform(shape) * 2) - 1) * (stddev * ::Math.sqrt(3))
          when "untruncated_normal" then random.normal(shape) * stddev
          else random.truncated_normal(shape) * (stddev / TRUNCATED_STDDEV)
          end
        end

        def fan(shape, mode)
          *window, inputs, outputs = shape.size > 1 ? shape : [shape.first || 1] * 2
          units = {"fan_in" => inputs, "fan_out" => outputs}.fetch(mode) { (inputs + outputs) / 2.0 }
          units * window.reduce(1, :*)
        end
      end
      private_constant :FanScaled

      # The general form of the six below.
      class VarianceScaling < FanScaled
        settings scale: 1.0, mode: "fan_in", distribution: "truncated_normal", seed: nil

        private

        def values(shape) = scaled(shape, scale, mode, distribution)

        def setting(name, value)
          case name
          when :scale then number(name, value, 0..)
          when :mode then choice(name, value, "fan_in", "fan_out", "fan_avg")
          when :distribution then choice(name, value, "uniform", "normal", "truncated_normal", "untruncated_normal")
          else value
          end
        end
      end

      # GlorotUniform, GlorotNormal, HeUniform, HeNormal, LecunUniform and LecunNormal.
      {Glorot: [1, "fan_avg"], He: [2, "fan_in"], Lecun: [1, "fan_in"]}.each do |family, (scale, mode)|
        {Uniform: "uniform", Normal: "truncated_normal"}.each do |kind, distribution|
          const_set(:"#{family}#{kind}", Class.new(FanScaled) do
            settings seed: nil
            define_method(:values) { |shape| scaled(shape, scale, mode, distribution) }
            private :values
          end)
        end
      end

      # A random orthogonal matrix.
      class Orthogonal < Initializer
        settings gain: 1.0, seed: nil

        private

        def values(shape)
          sides = [shape[..-2].reduce(1, :*), shape.last]
          q, r = Linalg.qr(random.normal(sides.minmax.reverse))
          q *= Math.sign(Linalg.diag_part(r))
          Tf.reshape(sides.first < sides.last ? Tf.transpose(q) : q, shape) * gain
        end
      end

      def self.abstract = %i[Initializer]
      def self.aliases = {"uniform" => "RandomUniform", "normal" => "RandomNormal", "zero" => "Zeros", "one" => "Ones"}
      private_class_method :abstract, :aliases
    end
  end
end
