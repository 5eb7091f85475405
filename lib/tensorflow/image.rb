# frozen_string_literal: true

module TensorFlow
  # Resizing, cropping, adjusting and comparing images, as in Python's `tf.image`.
  #
  # An image is `[height, width, channels]`, and a batch has one more axis in front. White is 1 in
  # floats, and the greatest value of the dtype in integers. Plain Integers become int32, so give
  # pixels from 0 to 255 the dtype `:uint8`.
  #
  # @example
  #   photo = Tf.zeros([480, 640, 3], dtype: :uint8)
  #   floats = Tf::Image.convert_image_dtype(photo, :float)
  #   Tf::Image.resize(floats, [224, 224]).shape # => [224, 224, 3]
  module Image
    extend Functions::Namespace

    functions do
      require_relative "image/geometry"
      require_relative "image/cropping"
      require_relative "image/resizing"
      require_relative "image/color"
      require_relative "image/dtypes"
      require_relative "image/adjustments"
      require_relative "image/augmentation"
      require_relative "image/boxes"
      require_relative "image/quality"
      require_relative "image/edges"
      require_relative "image/aliases"
    end
  end
end
