# frozen_string_literal: true

module TensorFlow
  # Edges: the differences between neighbouring pixels.
  module Image
    SOBEL = [[-1, -2, -1], [0, 0, 0], [1, 2, 1]].freeze
    private_constant :SOBEL

    class << self
      # For a batch of images, the step from each pixel to the one below and to the one on its
      # right, as `[down, across]`. Both have the batch's shape, with zeros in the last row or
      # column.
      #
      # @example
      #   down, across = Tf::Image.image_gradients(Tf.reshape([1, 2, 4, 8], [1, 2, 2, 1]))
      #   Tf.squeeze(down) # => [[3, 6], [0, 0]]
      #   Tf.squeeze(across) # => [[1, 0], [4, 0]]
      def image_gradients(image)
        down, across = neighbour_differences(ranked(image, 4, "image"))
        down = Tf.pad(down, [[0, 0], [0, 1], [0, 0], [0, 0]])
        across = Tf.pad(across, [[0, 0], [0, 0], [0, 1], [0, 0]])
        [down, across]
      end

      # The sum of the absolute differences between neighbouring pixels, a measure of noise. One
      # image gives a scalar, and a batch gives a number for each. A uint8 image raises, so cast it
      # first.
      #
      # @example
      #   Tf::Image.total_variation(Tf.reshape([1, 2, 4, 8], [2, 2, 1])) # => 14
      def total_variation(images)
        down, across = neighbour_differences(image_or_batch(images)).map do |differences|
          Math.reduce_sum(Math.abs(differences), axis: [-3, -2, -1])
        end
        down + across
      end

      # The Sobel filter's response in each channel of a batch of float images. The result has one
      # more axis, last, with the change downwards and the change to the right. The images are
      # mirrored at their borders.
      #
      # @example
      #   ramp = Tf.reshape([0.0, 1.0, 2.0] * 3, [1, 3, 3, 1])
      #   Tf::Image.sobel_edges(ramp)[0, 1, 1, 0] # => [0.0, 8.0]
      def sobel_edges(image)
        image = ranked(inexact(image), 4, "image")
        down_and_across = SOBEL.flatten.zip(SOBEL.transpose.flatten)
        filters = Tf.reshape(tensor(down_and_across, image.dtype), [3, 3, 1, 2])
        padded = Tf.pad(image, [[0, 0], [1, 1], [1, 1], [0, 0]], mode: :reflect)
        Tf.reshape(filter_each_channel(padded, filters), dims(image) + [2])
      end

      private

      def neighbour_differences(image)
        down = image[:ellipsis, 1.., true, true] - image[:ellipsis, ...-1, true, true]
        across = image[:ellipsis, 1.., true] - image[:ellipsis, ...-1, true]
        [down, across]
      end

      # `filters` is [height, width, 1, count], and every channel gets the same ones.
      def filter_each_channel(images, filters)
        for_each_channel = Tf.tile(filters, [1, 1, dims(images).last, 1])
        NN.depthwise_conv2d(images, for_each_channel, 1, :valid)
      end
    end
  end
end
