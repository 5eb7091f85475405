# frozen_string_literal: true

module TensorFlow
  module Autodiff
    # Resampling and colour.
    module Rules
      SAMPLING = %i[align_corners half_pixel_centers].freeze

      %w[ResizeBilinear ResizeBicubic].each do |resize|
        rule(resize.to_sym) { |g, x| op(:"#{resize}Grad", g, x, attrs(*SAMPLING)) }
        rule(:"#{resize}Grad") { |g, dy| op(resize.to_sym, g, dims(dy)[1, 2], attrs(*SAMPLING)) }
      end

      rule(:ResizeNearestNeighbor) { |g, x| op(:ResizeNearestNeighborGrad, g, dims(x)[1, 2], attrs(*SAMPLING)) }
      rule(:ResizeNearestNeighborGrad) { |g, dy| op(:ResizeNearestNeighbor, g, dims(dy)[1, 2], attrs(*SAMPLING)) }

      rule(:ScaleAndTranslate) do |g, x, _, scale, translation|
        by_image = op(:ScaleAndTranslateGrad, g, cast_to(x, :float), scale, translation, attrs(:kernel_type, :antialias))
        [cast_to(by_image, x.dtype), nil, -> { no_gradient!("the scale") }, -> { no_gradient!("the translation") }]
      end

      # Area resizing averages along each axis with fixed weights: how much of each old pixel a new one covers.
      rule(:ResizeArea) do |g, x|
        no_gradient!("align_corners") if attr(:align_corners)
        down, across = [1, 2].map do |axis|
          old, new = [x, g].map { |image| cast_to(dims(image)[axis], :float) }
          starts = Tf.expand_dims(Tf.range(new) * (old / new), 1)
          pixels = Tf.range(old)
          NN.relu(Math.minimum(starts + (old / new), pixels + 1) - Math.maximum(starts, pixels)) * (new / old)
        end
        cast_to(Tf.einsum("bijc,ih,jw->bhwc", g, down, across), x.dtype)
      end

      rule(:CropAndResize) do |g, image, boxes, indices|
        bilinear = attr(:method) == "bilinear"

        [-> { op(:CropAndResizeGradImage, g, boxes, indices, shape_of(image), T: image.dtype, method: attr(:method)) },
         -> { bilinear ? op(:CropAndResizeGradBoxes, g, image, boxes, indices) : Tf.zeros_like(boxes) }]
      end

      rule(:AdjustContrastv2) do |g, x, factor|
        centred = ->(image) { image - Tf.reduce_mean(image, axis: [-3, -2], keepdims: true) }
        [-> { op(:AdjustContrastv2, g, factor) }, -> { cast_to(Tf.reduce_sum(g * centred.call(x)), :float) }]
      end

      # With v the largest channel and c its distance from the smallest: s = c / v, and h = (offset + difference / c) / 6.
      rule(:RGBToHSV) do |g, x|
        of_hue, of_saturation, of_value = Tf.split(g, 3, axis: -1)
        largest = Tf.one_hot(Math.argmax(x, axis: -1), 3, dtype: x.dtype)
        smallest = Tf.one_hot(Math.argmin(x, axis: -1), 3, dtype: x.dtype)
        total = ->(weights) { Tf.reduce_sum(weights * x, axis: -1, keepdims: true) }
        quotient = lambda do |top, bottom|
          Math.divide_no_nan(top - (bottom * Math.divide_no_nan(total.call(top), total.call(bottom))), total.call(bottom))
        end
        difference = Tf.roll(largest, 1, -1) - Tf.roll(largest, -1, -1)
        (of_value * largest) + (of_saturation * quotient.call(largest - smallest, largest)) +
          (of_hue * quotient.call(difference, largest - smallest) / 6)
      end
    end
  end
end
