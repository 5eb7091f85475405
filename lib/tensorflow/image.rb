# frozen_string_literal: true

module TensorFlow
  # Python's tf.image. Images are [height, width, channels], with or without a batch axis.
  module Image
    extend Functions::Namespace

    functions { %w[geometry resizing color adjustments boxes quality].each { |file| require_relative "image/#{file}" } }

    forward :IO, *%i[decode_and_crop_jpeg decode_bmp decode_gif decode_image decode_jpeg decode_png decode_webp
                     encode_jpeg encode_png extract_jpeg_shape is_jpeg]
  end
end
