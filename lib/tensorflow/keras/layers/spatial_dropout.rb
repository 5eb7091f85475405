# frozen_string_literal: true

require_relative "dropping"

module TensorFlow
  module Keras
    module Layers
      # What the layers that drop whole channels share.
      class SpatialDropout < Dropping
        Declaration.write(self) do
          settings seed: :any
          suits_xla
        end

        # Gives the input's own values unless it is training.
        def call(inputs, training: false)
          x = Backend.floats(inputs)
          return x unless training && rate.positive?

          sizes = Backend.dims(x)
          channel_axis = State.of(self)[:data_format] == "channels_first" ? 1 : sizes.size - 1
          shape = sizes.map.with_index { |size, axis| [0, channel_axis].include?(axis) ? size : 1 }
          Noise.generator(self).dropout(x, rate, shape)
        end

        # Its settings as plain values. Python refuses `trainable` for these layers.
        def get_config = super.except("trainable")
      end
      private_constant :SpatialDropout

      # Those for images and volumes, whose channels may also come first.
      class GridDropout < SpatialDropout
        Declaration.write(self) do
          formats = %w[channels_last channels_first]
          settings data_format: ->(given, checks) { checks.choice(given || formats.first, formats) }
          by_position :rate, :data_format, :seed
        end

        def initialize(rate, data_format: nil, seed: nil, **options) = super

        # `"channels_last"`, or `"channels_first"` for channels right after the batch.
        def data_format = State.of(self)[:data_format]
      end
      private_constant :GridDropout

      # While training, zeroes whole features of a sequence, and scales up the rest.
      #
      # @example
      #   layer = Tf::Keras::Layers::SpatialDropout1D.new(0.5)
      #   layer.call(Tf.ones([1, 3, 8]), training: true).value.first.uniq.size # => 1
      class SpatialDropout1D < SpatialDropout
        Declaration.write(self) { input_rank 3, "[batch, steps, features]" }
      end

      # While training, zeroes whole channels of an image, and scales up the rest.
      class SpatialDropout2D < GridDropout
        Declaration.write(self) { input_rank 4, "[batch, height, width, channels]" }
      end

      # While training, zeroes whole channels of a volume, and scales up the rest.
      class SpatialDropout3D < GridDropout
        Declaration.write(self) { input_rank 5, "[batch, depth, height, width, channels]" }
      end
    end
  end
end
