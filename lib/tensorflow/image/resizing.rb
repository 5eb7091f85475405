# frozen_string_literal: true

module TensorFlow
  # Resampling.
  module Image
    RESIZE_METHODS = %w[
      bilinear nearest bicubic area lanczos3 lanczos5 gaussian mitchellcubic
    ].freeze
    # The methods that the ScaleAndTranslate op knows by another name.
    KERNEL_TYPES = {"bilinear" => "triangle", "bicubic" => "keyscubic"}.freeze
    private_constant :RESIZE_METHODS, :KERNEL_TYPES

    class << self
      # Scales an image, or each of a batch, to `size`, which is `[height, width]`. The result holds
      # floats on the input's own scale, so bytes still run to 255. Only `:nearest` keeps the dtype.
      #
      # - `method:` is `:bilinear`, `:nearest`, `:bicubic`, `:area`, `:lanczos3`, `:lanczos5`,
      #   `:gaussian` or `:mitchellcubic`.
      # - `preserve_aspect_ratio:` gives the largest image of the same proportions that fits `size`.
      # - `antialias:` averages over all the pixels that shrink into one. `:nearest` and `:area`
      #   ignore it.
      #
      # @example
      #   Tf::Image.resize([[[0], [100]]], [1, 4]) # => [[[0.0], [25.0], [75.0], [100.0]]]
      #   photo = Tf.zeros([480, 640, 3], dtype: :uint8)
      #   Tf::Image.resize(photo, [224, 224], preserve_aspect_ratio: true).shape # => [168, 224, 3]
      def resize(images, size, method: "bilinear", preserve_aspect_ratio: false, antialias: false)
        images = image_or_batch(images)
        method = option(method, "method", *RESIZE_METHODS)
        size = Tf.ensure_shape(tensor(size, :int32), [2])
        size = known(size) || size
        size = fitted_size(images, size) if preserve_aspect_ratio
        return resample(images, size, method, antialias) if rank_of(images) == 4

        batch = Tf.expand_dims(images, 0)
        Tf.squeeze(resample(batch, size, method, antialias), axis: 0)
      end

      # Scales an image, or each of a batch, to fit the target size in its own proportions. It is
      # centred, and zeros fill the rest. The options and the dtype are those of `resize`.
      #
      # @example
      #   Tf::Image.resize_with_pad([[[7]]], 1, 3) # => [[[0.0], [7.0], [0.0]]]
      def resize_with_pad(image, target_height, target_width, method: "bilinear", antialias: false)
        image = image_or_batch(image)
        old_size = cast_to(height_and_width(image), :float)
        target = cast_to([target_height, target_width], :float)
        new_size = old_size / Math.reduce_max(old_size / target)
        margins = Math.floor((target - new_size) / 2)
        top, left = Tf.unstack(Math.maximum(cast_to(margins, :int32), 0), num: 2)
        resized = resize(image, cast_to(Math.floor(new_size), :int32), method:, antialias:)
        pad_to_bounding_box(resized, top, left, target_height, target_width)
      end

      # Cuts boxes out of a batch of images, and scales each to `crop_size`, which is
      # `[height, width]`. The result holds floats, as `[boxes, height, width, channels]`.
      #
      # - `boxes` is `[boxes, 4]`, each `[top, left, bottom, right]`, where 0 is the first pixel and
      #   1 the last.
      # - `box_indices` says which image each box is in.
      # - `method:` is `:bilinear` or `:nearest`.
      # - `extrapolation_value:` fills what lies outside the image.
      #
      # @example
      #   images = Tf.reshape([0, 10, 20], [1, 1, 3, 1])
      #   right_half = [0.0, 0.5, 1.0, 1.0]
      #   Tf.squeeze(Tf::Image.crop_and_resize(images, [right_half], [0], [1, 3]))
      #   # => [10.0, 15.0, 20.0]
      def crop_and_resize(image, boxes, box_indices, crop_size, method: "bilinear",
                          extrapolation_value: 0.0)
        op(:CropAndResize, image, boxes, box_indices, crop_size, method:, extrapolation_value:)
      end

      private

      def fitted_size(images, bounds)
        old_size = cast_to(height_and_width(images), :float)
        scale = Math.reduce_min(cast_to(bounds, :float) / old_size)
        cast_to(Math.round(old_size * scale), :int32)
      end

      def resample(batch, size, method, antialias)
        if method == "nearest"
          op(:ResizeNearestNeighbor, batch, size, half_pixel_centers: true)
        elsif method == "area"
          op(:ResizeArea, batch, size)
        elsif method == "bilinear" && !antialias
          op(:ResizeBilinear, batch, size, half_pixel_centers: true)
        elsif method == "bicubic" && !antialias
          op(:ResizeBicubic, batch, size, half_pixel_centers: true)
        else
          resample_with_kernel(batch, size, KERNEL_TYPES.fetch(method, method), antialias)
        end
      end

      def resample_with_kernel(batch, size, kernel_type, antialias)
        scale = cast_to(size, :float) / cast_to(height_and_width(batch), :float)
        translation = [0, 0]
        op(:ScaleAndTranslate, batch, size, scale, translation, kernel_type:, antialias:)
      end
    end
  end
end
