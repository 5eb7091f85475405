# frozen_string_literal: true

module TensorFlow
  module Pretrained
    module Architectures
      # What the networks for photos share: pixels from 0 to 255 go into a base, which is one layer
      # so that it can be frozen or used alone, and its features go into one dense layer.
      #
      # A subclass has `features(x)`, `DEFAULTS` for config.json, and `FIXED`: the settings that
      # work at their default only.
      class PhotoNetwork
        BASE = "base"
        HEAD = [].freeze

        def initialize(config, wiring)
          @config = self.class::DEFAULTS.merge(config.compact)
          @wiring = wiring
          self.class::FIXED.each do |key|
            refuse(key) unless @config[key] == self.class::DEFAULTS[key]
          end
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

        def count(key) = count?(@config[key]) ? @config[key] : refuse(key)

        def counts(key)
          list = @config[key]
          list.is_a?(Array) && list.any? && list.all? { count?(_1) } ? list : refuse(key)
        end

        def count?(value) = value.is_a?(Integer) && value.positive?

        def refuse(key)
          raise UnimplementedError,
                "config.json: #{key} = #{@config[key].to_json} is not implemented"
        end
      end
    end
  end
end
