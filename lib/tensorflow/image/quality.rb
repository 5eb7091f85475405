# frozen_string_literal: true

module TensorFlow
  # Edges, and measures of noise and likeness.
  module Image
    SOBEL = [[-1, -2, -1], [0, 0, 0], [1, 2, 1]].freeze
    private_constant :SOBEL

    class << self
      # Returns the differences to the pixel below and to the pixel on the right.
      def image_gradients(image)
        down, across = differences(ranked(image, 4, "image"))
        [Tf.pad(down, [[0, 0], [0, 1], [0, 0], [0, 0]]), Tf.pad(across, [[0, 0], [0, 0], [0, 1], [0, 0]])]
      end

      def total_variation(images)
        differences(picture(images)).map { |steps| Math.reduce_sum(Math.abs(steps), axis: [-3, -2, -1]) }.reduce(:+)
      end

      # Adds a last axis of the vertical and the horizontal response.
      def sobel_edges(image)
        image = ranked(inexact(image), 4, "image")
        kernels = Tf.reshape(tensor(SOBEL.flatten.zip(SOBEL.transpose.flatten), image.dtype), [3, 3, 1, 2])
        padded = Tf.pad(image, [[0, 0], [1, 1], [1, 1], [0, 0]], mode: :reflect)
        Tf.reshape(filter_channels(padded, kernels), dims(image) + [2])
      end

      def psnr(a, b, max_val)
        a, b, peak = comparable(a, b, max_val)
        error = Math.reduce_mean(Math.squared_difference(a, b), axis: [-3, -2, -1])
        ((Math.log(peak) * 20) - (Math.log(error) * 10)) / ::Math.log(10)
      end

      # Structural similarity (Wang, Bovik, Sheikh and Simoncelli, 2004).
      def ssim(img1, img2, max_val, filter_size: 11, filter_sigma: 1.5, k1: 0.01, k2: 0.03, return_index_map: false)
        x, y, peak = comparable(img1, img2, max_val)
        luminance, structure = similarity_maps(x, y, gaussian(filter_size, filter_sigma), peak * k1, peak * k2)
        Math.reduce_mean(luminance * structure, axis: return_index_map ? -1 : [-3, -2, -1])
      end

      private

      def differences(image)
        [image[:ellipsis, 1.., true, true] - image[:ellipsis, ...-1, true, true],
         image[:ellipsis, 1.., true] - image[:ellipsis, ...-1, true]]
      end

      def filter_channels(image, kernels)
        NN.depthwise_conv2d(image, Tf.tile(kernels, [1, 1, dims(image).last, 1]), 1, :valid)
      end

      # Both images and their peak value, as floats on one scale.
      def comparable(a, b, max_val)
        a, b = unify(a, b).map { |image| ranked(image, 3.., "an image") }
        same_size = Dispatch::Shapes.compatible?(a.shape&.last(3), b.shape&.last(3))
        invalid!("the images differ in size: #{a.shape} and #{b.shape}") unless same_size
        [a, b, cast_to(max_val, a.dtype)].map { |x| convert_image_dtype(x, :float) }
      end

      def gaussian(size, sigma)
        squares = Math.square(Tf.range(size, dtype: :float) - (cast_to(size - 1, :float) / 2))
        exponents = (squares + Tf.expand_dims(squares, 1)) * -0.5 / Math.square(as_dtype(sigma, :float))
        Tf.reshape(NN.softmax(Tf.reshape(exponents, [-1])), [size, size, 1, 1])
      end

      def similarity_maps(x, y, window, *floors)
        local_mean = ->(image) { filter_channels(Tf.expand_dims(image, 0), window)[0] }
        c1, c2 = floors.map { |floor| floor * floor }
        mean_x, mean_y = [x, y].map(&local_mean)
        cross = mean_x * mean_y * 2
        power = (mean_x * mean_x) + (mean_y * mean_y)
        [(cross + c1) / (power + c1),
         ((local_mean.call(x * y) * 2) - cross + c2) / (local_mean.call((x * x) + (y * y)) - power + c2)]
      end
    end
  end
end
