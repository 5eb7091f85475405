# frozen_string_literal: true

require_relative "images"

module TensorFlow
  module Keras
    module Layers
      # Cuts the middle out of an image, or out of each of a batch. From an image that is too small,
      # it enlarges the biggest part that has the right proportions.
      #
      # @example
      #   Tf::Keras::Layers::CenterCrop.new(1, 1).call([[[1], [2], [3]]]) # => [[[2.0]]]
      class CenterCrop < Layer
        Declaration.write(self) do
          settings height: :count, width: :count
          fixed data_format: "channels_last", bounding_box_format: nil
        end

        def initialize(height, width, **options)
          super(height:, width:, **options)
        end

        # The number of rows in the result.
        def height = State.of(self)[:height]

        # The number of columns in the result.
        def width = State.of(self)[:width]

        # Gives floats.
        def call(inputs)
          size = [height, width]
          Images.as_batch(inputs) do |x|
            part = Images.choose(Images.cover?(x, size), size, Images.inner_size(x, size))
            Images.resize(Images.crop_centre(Backend.floats(x), part), size)
          end
        end
      end
    end
  end
end
