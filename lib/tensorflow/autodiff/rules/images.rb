# frozen_string_literal: true

module TensorFlow
  module Autodiff
    # Resampling and colour.
    module Rules
      SAMPLING = %i[align_corners half_pixel_centers].freeze

      helpers do
        private

        def image_size(images) = dims(images)[1, 2]

        # How much of each old pixel a new one covers, as a matrix of weights.
        def area_weights(old_size, new_size)
          old_size = cast_to(old_size, :float)
          new_size = cast_to(new_size, :float)
          width = old_size / new_size
          starts = Tf.expand_dims(Tf.range(new_size) * width, 1)
          pixels = Tf.range(old_size)
          overlap = Math.minimum(starts + width, pixels + 1) - Math.maximum(starts, pixels)
          NN.relu(overlap) * (new_size / old_size)
        end

        # A projective transform is a row of 8: a 3 by 3 matrix without its last entry, which is 1.
        def inverse_transforms(transforms)
          entries = Tf.pad(transforms, [[0, 0], [0, 1]], constant_values: 1)
          inverses = Tf.reshape(Linalg.inv(Tf.reshape(entries, [-1, 3, 3])), [-1, 9])
          inverses[true, ...8] / inverses[true, 8..]
        end

        # The gradient of (top . x) / (bottom . x), where both are weights for x's channels.
        def channel_ratio_gradient(top, bottom, x)
          numerator = Tf.reduce_sum(top * x, axis: -1, keepdims: true)
          denominator = Tf.reduce_sum(bottom * x, axis: -1, keepdims: true)
          ratio = Math.divide_no_nan(numerator, denominator)
          Math.divide_no_nan(top - (bottom * ratio), denominator)
        end
      end

      %w[ResizeBilinear ResizeBicubic].each do |resize|
        rule(resize.to_sym) { |g, x| op(:"#{resize}Grad", g, x, attrs(*SAMPLING)) }
        rule(:"#{resize}Grad") { |g, dy| op(resize.to_sym, g, image_size(dy), attrs(*SAMPLING)) }
      end

      rule(:ResizeNearestNeighbor) do |g, x|
        op(:ResizeNearestNeighborGrad, g, image_size(x), attrs(*SAMPLING))
      end

      rule(:ResizeNearestNeighborGrad) do |g, dy|
        op(:ResizeNearestNeighbor, g, image_size(dy), attrs(*SAMPLING))
      end

      rule(:ScaleAndTranslate) do |g, x, _, scale, translation|
        settings = attrs(:kernel_type, :antialias)
        by_image = op(:ScaleAndTranslateGrad, g, cast_to(x, :float), scale, translation, settings)
        [cast_to(by_image, x.dtype),
         nil,
         -> { no_gradient!("the scale") },
         -> { no_gradient!("the translation") }]
      end

      # Area resizing averages along each axis with fixed weights.
      rule(:ResizeArea) do |g, x|
        no_gradient!("align_corners") if attr(:align_corners)
        down, across = image_size(x).zip(image_size(g)).map { |sizes| area_weights(*sizes) }
        cast_to(Tf.einsum("bijc,ih,jw->bhwc", g, down, across), x.dtype)
      end

      rule(:CropAndResize) do |g, image, boxes, indices|
        by_image = lambda do
          settings = {T: image.dtype, method: attr(:method)}
          op(:CropAndResizeGradImage, g, boxes, indices, shape_of(image), settings)
        end
        by_boxes = lambda do
          next Tf.zeros_like(boxes) unless attr(:method) == "bilinear"

          op(:CropAndResizeGradBoxes, g, image, boxes, indices)
        end
        [by_image, by_boxes]
      end

      # As in Python, the gradient is warped back. That is exact where whole pixels move and the
      # fill is constant, and otherwise an estimate.
      rule(:ImageProjectiveTransformV3) do |g, images, transforms|
        by_images = lambda do
          op(:ImageProjectiveTransformV3, g, inverse_transforms(transforms), image_size(images),
             tensor(0, :float), attrs(:interpolation, :fill_mode))
        end
        [by_images, -> { no_gradient!("the transforms") }, nil, -> { no_gradient!("the fill") }]
      end

      rule(:AdjustContrastv2) do |g, x, factor|
        by_factor = lambda do
          centred = x - Tf.reduce_mean(x, axis: [-3, -2], keepdims: true)
          cast_to(Tf.reduce_sum(g * centred), :float)
        end
        [-> { op(:AdjustContrastv2, g, factor) }, by_factor]
      end

      # With v the largest channel and c its distance from the smallest, the saturation is c / v.
      # The hue is (a constant + the difference of the other two channels / c) / 6.
      rule(:RGBToHSV) do |g, x|
        of_hue, of_saturation, of_value = Tf.split(g, 3, axis: -1)
        largest = Tf.one_hot(Math.argmax(x, axis: -1), 3, dtype: x.dtype)
        smallest = Tf.one_hot(Math.argmin(x, axis: -1), 3, dtype: x.dtype)
        distance = largest - smallest
        difference = Tf.roll(largest, 1, -1) - Tf.roll(largest, -1, -1)

        from_saturation = of_saturation * channel_ratio_gradient(distance, largest, x)
        from_hue = of_hue * channel_ratio_gradient(difference, distance, x) / 6
        (of_value * largest) + from_saturation + from_hue
      end
    end
  end
end
