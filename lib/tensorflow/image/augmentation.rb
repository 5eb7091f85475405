# frozen_string_literal: true

module TensorFlow
  # Random changes, which give training more variety. Each `seed:` is as in {Random}.
  module Image
    class << self
      # As `flip_left_right`, half of the time. Each image of a batch has its own chance.
      #
      # @example
      #   Tf::Image.random_flip_left_right([[[1], [2]]]).value.flatten.sort # => [1, 2]
      def random_flip_left_right(image, seed: nil)
        sometimes(image, seed) { |x| flip_left_right(x) }
      end

      # As `flip_up_down`, half of the time. Each image of a batch has its own chance.
      def random_flip_up_down(image, seed: nil) = sometimes(image, seed) { |x| flip_up_down(x) }

      # As `adjust_brightness`, by a delta from `-max_delta` to `max_delta`. A batch gets one delta.
      #
      # @example
      #   Tf::Image.random_brightness([[[0.5]]], 0.1).value.flatten.first.between?(0.4, 0.6)
      #   # => true
      def random_brightness(image, max_delta, seed: nil)
        max_delta = bound(max_delta, "max_delta")
        check(max_delta >= 0, "max_delta must not be negative")
        adjust_brightness(image, Random.uniform([], minval: -max_delta, maxval: max_delta, seed:))
      end

      # As `adjust_contrast`, by a factor from `lower` to `upper`. A batch gets one factor.
      def random_contrast(image, lower, upper, seed: nil)
        adjust_contrast(image, random_factor(lower, upper, seed))
      end

      # As `adjust_saturation`, by a factor from `lower` to `upper`. A batch gets one factor.
      def random_saturation(image, lower, upper, seed: nil)
        adjust_saturation(image, random_factor(lower, upper, seed))
      end

      # As `adjust_hue`, by a delta from `-max_delta` to `max_delta`, which is at most 0.5. A batch
      # gets one delta.
      def random_hue(image, max_delta, seed: nil)
        max_delta = bound(max_delta, "max_delta")
        check((max_delta >= 0) & (max_delta <= 0.5), "max_delta must be from 0 to 0.5")
        adjust_hue(image, Random.uniform([], minval: -max_delta, maxval: max_delta, seed:))
      end

      # As `adjust_jpeg_quality` for one image, at a quality from the first up to, but not
      # including, the second.
      def random_jpeg_quality(image, min_jpeg_quality, max_jpeg_quality, seed: nil)
        minval = bound(min_jpeg_quality, "min_jpeg_quality", :int32)
        maxval = bound(max_jpeg_quality, "max_jpeg_quality", :int32)
        check((minval >= 0) & (maxval <= 100), "the qualities must be from 0 to 100")
        check(minval < maxval, "min_jpeg_quality must be below max_jpeg_quality")
        image = tensor(image)
        quality = Random.uniform([], minval:, maxval:, dtype: :int32, seed:)
        Tf.ensure_shape(adjust_jpeg_quality(image, quality), image.shape)
      end

      # A block of that `size` from a random place. `size` has a number for every axis, so give the
      # whole length of one that must not be cut, such as the channels.
      #
      # @example
      #   Tf::Image.random_crop(Tf.zeros([480, 640, 3]), [224, 224, 3]).shape # => [224, 224, 3]
      def random_crop(value, size, seed: nil)
        value = tensor(value)
        size = ranked(tensor(size, :int32), 1, "size")
        same_shape!(size, Tf.shape(value), "size and the shape of the value")
        room = tensor(shape_of(value), :int32) - size
        check((size >= 0) & (room >= 0), "size must fit inside the value along every axis")
        draws = Random.uniform(shape_of(size), maxval: (2**31) - 1, dtype: :int32, seed:)
        Tf.ensure_shape(Tf.slice(value, draws % (room + 1), size), known(size))
      end

      private

      # Each image, or with equal chance what the block makes of it.
      def sometimes(image, seed)
        image = image_or_batch(image)
        draws = Random.uniform([*dims(image)[0...-3], 1, 1, 1], seed:)
        Tf.ensure_shape(Tf.where(draws < 0.5, yield(image), image), image.shape)
      end

      def random_factor(lower, upper, seed)
        minval = bound(lower, "lower")
        maxval = bound(upper, "upper")
        check(minval >= 0, "lower must not be negative")
        check(minval < maxval, "lower must be below upper")
        Random.uniform([], minval:, maxval:, seed:)
      end

      def bound(value, name, dtype = :float) = ranked(as_dtype(value, dtype), 0, name)
    end
  end
end
