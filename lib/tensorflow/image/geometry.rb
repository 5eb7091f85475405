# frozen_string_literal: true

module TensorFlow
  # Flipping and turning.
  module Image
    class << self
      # Mirrors an image, or each of a batch, so that left and right change places.
      #
      # @example
      #   Tf::Image.flip_left_right([[[1], [2]]]) # => [[[2], [1]]]
      def flip_left_right(image) = Tf.reverse(image_or_batch(image), [-2])

      # Mirrors an image, or each of a batch, so that top and bottom change places.
      #
      # @example
      #   Tf::Image.flip_up_down([[[1]], [[2]]]) # => [[[2]], [[1]]]
      def flip_up_down(image) = Tf.reverse(image_or_batch(image), [-3])

      # Swaps the height and the width of an image, or of each in a batch.
      #
      # @example
      #   Tf::Image.transpose(Tf.zeros([480, 640, 3])).shape # => [640, 480, 3]
      def transpose(image)
        image = image_or_batch(image)
        Tf.transpose(image, perm: rank_of(image) == 3 ? [1, 0, 2] : [0, 2, 1, 3])
      end

      # Turns an image, or each of a batch, counter-clockwise by `k:` quarter turns. A negative `k:`
      # turns clockwise.
      #
      # @example
      #   Tf::Image.rot90([[[1], [2]], [[3], [4]]]) # => [[[2], [4]], [[1], [3]]]
      def rot90(image, k: 1)
        image = image_or_batch(image)
        return turn_by_tensor(image, k % 4) if tensor?(k) && known(k).nil?

        case known_integer(k, "k") % 4
        when 0 then image
        when 1 then transpose(flip_left_right(image))
        when 2 then Tf.reverse(image, [-3, -2])
        else flip_left_right(transpose(image))
        end
      end

      private

      # Only running the graph tells the number of turns, so there is a branch for each, from 0 to
      # 3.
      def turn_by_tensor(image, turns, candidate = 0)
        return rot90(image, k: 3) if candidate == 3

        Tf.cond(turns.eq(candidate),
                -> { rot90(image, k: candidate) },
                -> { turn_by_tensor(image, turns, candidate + 1) })
      end

      def image_or_batch(image) = ranked(image, 3..4, "an image")
      def height_and_width(image) = dims(image)[-3, 2]
    end
  end
end
