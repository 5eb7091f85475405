# frozen_string_literal: true

module TensorFlow
  # Resampling.
  module Image
    RESIZE_METHODS = %w[bilinear nearest bicubic area lanczos3 lanczos5 gaussian mitchellcubic].freeze
    private_constant :RESIZE_METHODS

    class << self
      # Gives floats, except with `method: :nearest`.
      def resize(images, size, method: "bilinear", preserve_aspect_ratio: false, antialias: false)
        images = picture(images)
        method = option(method, "method", *RESIZE_METHODS)
        size = Tf.ensure_shape(tensor(size, :int32), [2]).then { |pair| known(pair) || pair }
        size = fitted_size(images, size) if preserve_aspect_ratio
        return resample(images, size, method, antialias) if rank_of(images) == 4

        Tf.squeeze(resample(Tf.expand_dims(images, 0), size, method, antialias), axis: 0)
      end

      # Keeps the aspect ratio, and fills the rest with zeros.
      def resize_with_pad(image, target_height, target_width, method: "bilinear", antialias: false)
        image = picture(image)
        own, target = [height_and_width(image), [target_height, target_width]].map { |pair| cast_to(pair, :float) }
        exact = own / Math.reduce_max(own / target)
        offsets = Math.maximum(cast_to(Math.floor((target - exact) / 2), :int32), 0)
        resized = resize(image, cast_to(Math.floor(exact), :int32), method:, antialias:)
        pad_to_bounding_box(resized, *Tf.unstack(offsets, num: 2), target_height, target_width)
      end

      def crop_and_resize(image, boxes, box_indices, crop_size, method: "bilinear", extrapolation_value: 0.0)
        op(:CropAndResize, image, boxes, box_indices, crop_size, method:, extrapolation_value:)
      end

      private

      def fitted_size(images, size)
        own = cast_to(height_and_width(images), :float)
        cast_to(Math.round(own * Math.reduce_min(cast_to(size, :float) / own)), :int32)
      end

      def resample(batch, size, method, antialias)
        case [method, antialias ? true : false]
        in ["nearest", _] then op(:ResizeNearestNeighbor, batch, size, half_pixel_centers: true)
        in ["area", _] then op(:ResizeArea, batch, size)
        in ["bilinear", false] then op(:ResizeBilinear, batch, size, half_pixel_centers: true)
        in ["bicubic", false] then op(:ResizeBicubic, batch, size, half_pixel_centers: true)
        else
          kernel_type = {"bilinear" => "triangle", "bicubic" => "keyscubic"}.fetch(method, method)
          scale = cast_to(size, :float) / cast_to(height_and_width(batch), :float)
          op(:ScaleAndTranslate, batch, size, scale, [0, 0], kernel_type:, antialias:)
        end
      end
    end
  end
end
