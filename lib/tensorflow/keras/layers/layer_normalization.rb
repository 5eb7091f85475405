# frozen_string_literal: true

require_relative "learned_normalization"

module TensorFlow
  module Keras
    module Layers
      # Normalises each sample over its features.
      #
      # @example
      #   Tf::Keras::Layers::LayerNormalization.new(epsilon: 0).call([[1, 3]]) # => [[-1.0, 1.0]]
      class LayerNormalization < LearnedNormalization
        Declaration.write(self) do
          keyword_settings rms_scaling: :flag
          omitted_when_off :rms_scaling
        end

        # `rms_scaling: true` also sets `scale: true` and `center: false`.
        def initialize(rms_scaling: false, **options)
          options = options.merge(scale: true, center: false) if rms_scaling
          super
        end

        # Whether it only divides by the standard deviation, and leaves the mean in. Keras keeps
        # this for older models; RMSNormalization divides by the true root mean square.
        def rms_scaling = State.of(self)[:rms_scaling] || false

        # Gives the same result in training and outside it.
        def call(inputs)
          x = Backend.floats(inputs)
          axes = Axes.of(x, axis)
          centered = x - Math.reduce_mean(x, axis: axes.kept, keepdims: true)
          variance = Math.reduce_mean(Math.square(centered), axis: axes.kept, keepdims: true)
          offset, factor = axes.align_all([@beta, @gamma])
          y = (State.of(self)[:rms_scaling] ? x : centered) * Math.rsqrt(variance + epsilon)
          y *= factor if factor
          offset ? y + offset : y
        end
      end
    end
  end
end
