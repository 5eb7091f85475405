# frozen_string_literal: true

require_relative "images"

module TensorFlow
  module Keras
    module Layers
      # Scales an image, or each of a batch, to one size.
      #
      # @example
      #   Tf::Keras::Layers::Resizing.new(1, 4).call([[[0.0], [4.0]]])
      #   # => [[[0.0], [1.0], [3.0], [4.0]]]
      class Resizing < Layer
        Declaration.write(self) do
          settings height: :count, width: :count,
                   interpolation: %w[bilinear nearest bicubic area lanczos3 lanczos5 gaussian
                                     mitchellcubic],
                   crop_to_aspect_ratio: :flag, pad_to_aspect_ratio: :flag,
                   fill_mode: %w[constant], fill_value: :number, antialias: :flag
          fixed data_format: "channels_last", bounding_box_format: nil
        end

        def initialize(height, width, interpolation: "bilinear", crop_to_aspect_ratio: false,
                       pad_to_aspect_ratio: false, fill_mode: "constant", fill_value: 0.0,
                       antialias: false, **options)
          super(height:, width:, interpolation:, crop_to_aspect_ratio:, pad_to_aspect_ratio:,
                fill_mode:, fill_value:, antialias:, **options)
          return unless crop_to_aspect_ratio && pad_to_aspect_ratio

          Backend.invalid!("Resizing takes crop_to_aspect_ratio or pad_to_aspect_ratio, not both")
        end

        # The number of rows in the result.
        def height = State.of(self)[:height]

        # The number of columns in the result.
        def width = State.of(self)[:width]

        # How new pixels get their values: a method of {Image.resize}.
        def interpolation = State.of(self)[:interpolation]

        # Whether it cuts off the edges, so that the image keeps its proportions.
        def crop_to_aspect_ratio = State.of(self)[:crop_to_aspect_ratio]

        # Whether it adds margins, so that the image keeps its proportions.
        def pad_to_aspect_ratio = State.of(self)[:pad_to_aspect_ratio]

        # How margins are filled, which is always `"constant"`.
        def fill_mode = State.of(self)[:fill_mode]

        # The value in the margins.
        def fill_value = State.of(self)[:fill_value]

        # Whether it averages over all the pixels that shrink into one.
        def antialias = State.of(self)[:antialias]

        # Keeps the dtype, so integer pixels are rounded.
        def call(inputs)
          size = [height, width]
          Images.as_batch(inputs) do |x|
            x = Images.crop_centre(x, Images.inner_size(x, size)) if crop_to_aspect_ratio
            x = Images.pad_to_proportions(x, size, fill_value) if pad_to_aspect_ratio
            resized = Images.resize(x, size, method: interpolation, antialias:)
            resized.dtype == x.dtype ? resized : Tf.saturate_cast(Math.round(resized), x.dtype)
          end
        end
      end
    end
  end
end
