# frozen_string_literal: true

require_relative "config"

module TensorFlow
  module Pretrained
    module Architectures
      # What the networks for photos share: pixels from 0 to 255 go into a base, which is one layer
      # so that it can be frozen or used alone, and its features go into one dense layer.
      #
      # A subclass has `features(x)`, `DEFAULTS` for config.json, and `FIXED`: the settings that
      # are implemented at one value only.
      class PhotoNetwork
        BASE = "base"
        HEAD = [].freeze

        def initialize(config, wiring)
          @config = Config.new(config, self.class::DEFAULTS, self.class::FIXED)
          @wiring = wiring
        end

        # `processor` is a Photos::Processor.
        def build(classes, processor)
          shape = [*processor.size, 3]
          inner = Keras::Input(shape)
          rescaling = Keras::Layers::Rescaling.new(processor.scale, offset: processor.offset)
          pooled = features(rescaling.call(inner))
          base = Keras::Model.new(inputs: inner, outputs: pooled, name: BASE)

          pixels = Keras::Input(shape, name: "pixels")
          x = base.call(pixels)
          x = @wiring.dense(self.class::LAST_LAYER, x, classes) if classes
          Keras::Model.new(inputs: pixels, outputs: x, name: self.class::PREFIX)
        end

        private

        def convolution(name, x, filters, size, strides, use_bias: false)
          height, width = size.is_a?(Array) ? size : [size, size]
          @wiring.check_shape("#{name}.weight", [filters, x.shape.last, height, width])
          layer = Keras::Layers::Conv2D.new(filters, size, strides:, use_bias:)
          layer.call(x).tap do
            kernel, bias = layer.weights
            @wiring.link("#{name}.weight", kernel, kernel.shape.values_at(3, 2, 0, 1), [2, 3, 1, 0])
            @wiring.link("#{name}.bias", bias) if use_bias
          end
        end
      end
    end
  end
end
