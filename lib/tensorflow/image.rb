# frozen_string_literal: true

module TensorFlow
  # Python's tf.image. Images are [height, width, channels], with or without a batch axis.
  module Image
    extend Functions::Namespace

    functions do
      require_relative "image/geometry"
      require_relative "image/resizing"
      require_relative "image/color"
      require_relative "image/adjustments"
      require_relative "image/boxes"
      require_relative "image/quality"
      require_relative "image/aliases"
    end
  end
end
