# frozen_string_literal: true

module TensorFlow
  # Flipping, cropping and padding.
  module Image
    class << self
      def flip_left_right(image) = Tf.reverse(picture(image), [-2])
      def flip_up_down(image) = Tf.reverse(picture(image), [-3])

      def transpose(image)
        image = picture(image)
        Tf.transpose(image, perm: rank_of(image) == 3 ? [1, 0, 2] : [0, 2, 1, 3])
      end

      # Counter-clockwise, k times.
      def rot90(image, k: 1)
        image = picture(image)
        return turn_by_tensor(image, k % 4, 0) if tensor?(k) && known(k).nil?

        case known_integer(k, "k") % 4
        when 0 then image
        when 1 then transpose(flip_left_right(image))
        when 2 then Tf.reverse(image, [-3, -2])
        else flip_left_right(transpose(image))
        end
      end

      def crop_to_bounding_box(image, offset_height, offset_width, target_height, target_width)
        image = picture(image)
        margins(height_and_width(image), [offset_height, offset_width], [target_height, target_width])
        batch = rank_of(image) - 3
        corner = ([0] * batch) + [offset_height, offset_width, 0]
        Tf.slice(image, corner, ([-1] * batch) + [target_height, target_width, -1])
      end

      def pad_to_bounding_box(image, offset_height, offset_width, target_height, target_width)
        image = picture(image)
        paddings = margins([target_height, target_width], [offset_height, offset_width], height_and_width(image))
        Tf.pad(image, ([[0, 0]] * (rank_of(image) - 3)) + paddings + [[0, 0]])
      end

      def central_crop(image, central_fraction)
        image = picture(image)
        fraction = ranked(as_dtype(central_fraction, :double), 0, "central_fraction")
        check((fraction > 0) & (fraction <= 1), "central_fraction must be above 0 and at most 1")
        sizes = height_and_width(image)
        offsets = sizes.map do |size|
          whole = cast_to(size, :double)
          cast_to((whole - (whole * fraction)) / 2, :int32)
        end
        crop_to_bounding_box(image, *offsets, *sizes.zip(offsets).map { |size, offset| size - (offset * 2) })
      end

      def resize_with_crop_or_pad(image, target_height, target_width)
        image = picture(image)
        targets = [target_height, target_width].map { tensor?(_1) ? _1 : known_integer(_1, "the target size") }
        kept = height_and_width(image).zip(targets).map { |size, target| lesser(size, target) }
        centred = ->(outer) { outer.zip(kept).map { |size, inner| floor_div(size - inner, 2) } }
        cropped = crop_to_bounding_box(image, *centred.call(height_and_width(image)), *kept)
        pad_to_bounding_box(cropped, *centred.call(targets), *targets)
      end

      def extract_patches(images, sizes, strides, rates, padding)
        op(:ExtractImagePatches, images, ksizes: sizes, strides:, rates:, padding:)
      end

      def extract_glimpse(input, size, offsets, centered: true, normalized: true, noise: "uniform")
        noise = option(noise, "noise", "uniform", "gaussian", "zero")
        op(:ExtractGlimpseV2, input, size, offsets, centered:, normalized:, noise:, uniform_noise: false)
      end

      private

      def turn_by_tensor(image, turns, least)
        return rot90(image, k: least) if least == 3

        Tf.cond(turns.eq(least), -> { rot90(image, k: least) }, -> { turn_by_tensor(image, turns, least + 1) })
      end

      def picture(image) = ranked(image, 3..4, "an image")
      def height_and_width(image) = dims(image)[-3, 2]

      # The space before and after a box along each axis, having checked that the box lies inside.
      def margins(outer, offsets, inner)
        outer.zip(offsets, inner, %w[height width]).map do |*values, axis|
          whole, offset, part = values.map { |value| ranked(tensor(value, :int32), 0, "each offset and size") }
          after = whole - offset - part
          check((offset >= 0) & (part > 0) & (after >= 0),
                "the box must have a positive #{axis} and lie inside the image")
          [offset, after]
        end
      end
    end
  end
end
