# frozen_string_literal: true

module TensorFlow
  # Cropping and padding.
  module Image
    class << self
      # Cuts a box of the target size out of an image, or out of each in a batch. The offsets are
      # the row and the column of its top left pixel. A box that is empty or sticks out raises.
      #
      # @example
      #   image = Tf.reshape(Tf.range(9), [3, 3, 1])
      #   Tf::Image.crop_to_bounding_box(image, 1, 0, 1, 2) # => [[[3], [4]]]
      def crop_to_bounding_box(image, offset_height, offset_width, target_height, target_width)
        image = image_or_batch(image)
        offsets = [offset_height, offset_width]
        target = [target_height, target_width]
        checked_margins(height_and_width(image), offsets, target)
        batch_axes = rank_of(image) - 3
        corner = ([0] * batch_axes) + offsets + [0]
        size = ([-1] * batch_axes) + target + [-1]
        Tf.slice(image, corner, size)
      end

      # Pads an image, or each of a batch, with zeros to the target size. The offsets are the number
      # of rows above it and of columns to its left. An image that would stick out raises.
      #
      # @example
      #   Tf::Image.pad_to_bounding_box([[[7]]], 1, 0, 2, 2) # => [[[0], [0]], [[7], [0]]]
      def pad_to_bounding_box(image, offset_height, offset_width, target_height, target_width)
        image = image_or_batch(image)
        offsets = [offset_height, offset_width]
        margins = checked_margins([target_height, target_width], offsets, height_and_width(image))
        batch_paddings = [[0, 0]] * (rank_of(image) - 3)
        Tf.pad(image, [*batch_paddings, *margins, [0, 0]])
      end

      # The middle of an image, or of each in a batch. `central_fraction`, above 0 and at most 1, is
      # the share to keep of the height and of the width. What is cut from a side is rounded down.
      #
      # @example
      #   Tf::Image.central_crop(Tf.zeros([100, 10, 3]), 0.5).shape # => [50, 6, 3]
      def central_crop(image, central_fraction)
        image = image_or_batch(image)
        fraction = ranked(as_dtype(central_fraction, :double), 0, "central_fraction")
        check((fraction > 0) & (fraction <= 1), "central_fraction must be above 0 and at most 1")
        sizes = height_and_width(image)
        offsets = sizes.map do |size|
          whole = cast_to(size, :double)
          cast_to((whole - (whole * fraction)) / 2, :int32)
        end
        kept = sizes.zip(offsets).map { |size, offset| size - (offset * 2) }
        crop_to_bounding_box(image, *offsets, *kept)
      end

      # Brings an image, or each of a batch, to the target size without scaling it. An axis that is
      # too long keeps its middle, and one that is too short gets zeros at both ends.
      #
      # @example
      #   image = Tf.reshape([1, 2, 3], [1, 3, 1])
      #   Tf::Image.resize_with_crop_or_pad(image, 3, 1) # => [[[0]], [[2]], [[0]]]
      def resize_with_crop_or_pad(image, target_height, target_width)
        image = image_or_batch(image)
        targets = [target_height, target_width].map do |size|
          tensor?(size) ? size : known_integer(size, "the target size")
        end
        sizes = height_and_width(image)
        kept = sizes.zip(targets).map { |size, target| lesser_of(size, target) }
        cropped = crop_to_bounding_box(image, *centring_offsets(sizes, kept), *kept)
        pad_to_bounding_box(cropped, *centring_offsets(targets, kept), *targets)
      end

      # Slides a window over a batch of images, and gives the pixels of each position as the
      # channels of one pixel: `[batch, rows, columns, window_height * window_width * channels]`. It
      # has no gradient.
      #
      # `sizes`, `strides` and `rates` are each `[1, along_height, along_width, 1]`. A rate is the
      # distance between the pixels that a window reads. `padding` is `:valid` or `:same`, as in
      # {NN}.
      #
      # @example
      #   images = Tf.reshape(Tf.range(8), [1, 2, 4, 1])
      #   Tf::Image.extract_patches(images, [1, 2, 2, 1], [1, 2, 2, 1], [1, 1, 1, 1], :valid)
      #   # => [[[[0, 1, 4, 5], [2, 3, 6, 7]]]]
      def extract_patches(images, sizes, strides, rates, padding)
        op(:ExtractImagePatches, images, ksizes: sizes, strides:, rates:, padding:)
      end

      # Cuts one window of `size`, `[height, width]`, out of each float image in a batch. `offsets`
      # is `[batch, 2]`, with a `[y, x]` for each image. It has no gradient.
      #
      # - With `centered:`, an offset leads from the image's centre to the window's. Without it, an
      #   offset leads from the image's top left corner to the window's.
      # - With `normalized:`, an offset of 1 reaches the bottom or the right edge. Without it,
      #   offsets are in pixels.
      # - `noise:` fills what lies outside the image: `:uniform`, `:gaussian` or `:zero`.
      #
      # @example
      #   images = Tf.reshape(Tf.range(9.0), [1, 3, 3, 1])
      #   Tf::Image.extract_glimpse(images, [1, 1], [[0.0, 0.0]]) # => [[[[4.0]]]]
      #   in_pixels = {centered: false, normalized: false}
      #   Tf::Image.extract_glimpse(images, [1, 2], [[2, 1]], **in_pixels) # => [[[[7.0], [8.0]]]]
      def extract_glimpse(input, size, offsets, centered: true, normalized: true, noise: "uniform")
        noise = option(noise, "noise", "uniform", "gaussian", "zero")
        op(:ExtractGlimpseV2, input, size, offsets,
           centered:, normalized:, noise:, uniform_noise: false)
      end

      private

      # The space before and after a box along the height and the width. Raises unless the box lies
      # inside.
      def checked_margins(outer_sizes, offsets, box_sizes)
        %w[height width].map.with_index do |name, axis|
          outer_size = size_scalar(outer_sizes[axis])
          before = size_scalar(offsets[axis])
          box_size = size_scalar(box_sizes[axis])
          after = outer_size - before - box_size
          check((before >= 0) & (box_size > 0) & (after >= 0),
                "the box must have a positive #{name} and lie inside the image")
          [before, after]
        end
      end

      def size_scalar(value) = ranked(tensor(value, :int32), 0, "each offset and size")

      def centring_offsets(outer_sizes, box_sizes)
        outer_sizes.zip(box_sizes).map { |outer, box| floor_div(outer - box, 2) }
      end
    end
  end
end
