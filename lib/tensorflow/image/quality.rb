# frozen_string_literal: true

module TensorFlow
  # How alike two images are.
  module Image
    class << self
      # The peak signal-to-noise ratio of two images in decibels, or one for each pair of two
      # batches. More alike is higher, and equal images give infinity. `max_val` is the value of
      # white, such as 255 or 1.0.
      #
      # @example
      #   Tf::Image.psnr([[[0.5]]], [[[0.6]]], 1.0) # => 20.0
      def psnr(a, b, max_val)
        a, b, peak = on_one_scale(a, b, max_val)
        error = Math.reduce_mean(Math.squared_difference(a, b), axis: [-3, -2, -1])
        ((Math.log(peak) * 20) - (Math.log(error) * 10)) / ::Math.log(10)
      end

      # The structural similarity of two images (Wang, Bovik, Sheikh and Simoncelli, 2004), or one
      # for each pair of two batches. It runs from -1 to 1, and equal images give 1. `max_val` is
      # the value of white.
      #
      # - `filter_size:` and `filter_sigma:` are the width and the standard deviation, in pixels, of
      #   the Gaussian window in which it compares them. The images must be at least that large.
      # - `k1:` and `k2:`, as shares of `max_val`, keep the ratios stable in dark and in flat
      #   regions.
      # - `return_index_map:` gives the similarity at each position of the window, and not their
      #   mean.
      #
      # @example
      #   image = Tf::Random.uniform([16, 16, 3])
      #   Tf::Image.ssim(image, image, 1.0) # => 1.0
      #   Tf::Image.ssim(image, image, 1.0, return_index_map: true).shape # => [6, 6]
      def ssim(img1, img2, max_val, filter_size: 11, filter_sigma: 1.5, k1: 0.01, k2: 0.03,
               return_index_map: false)
        x, y, peak = on_one_scale(img1, img2, max_val)
        window = gaussian_window(filter_size, filter_sigma)
        c1, c2 = [peak * k1, peak * k2].map { |root| root * root }
        similarity = local_similarity(x, y, window, c1, c2)
        Math.reduce_mean(similarity, axis: return_index_map ? -1 : [-3, -2, -1])
      end

      private

      # Both images and their peak value, as floats that are scaled alike.
      def on_one_scale(a, b, max_val)
        a, b = unify(a, b).map { |image| ranked(image, 3.., "an image") }
        same_size = Dispatch::Shapes.compatible?(a.shape&.last(3), b.shape&.last(3))
        invalid!("the images differ in size: #{a.shape} and #{b.shape}") unless same_size
        [a, b, cast_to(max_val, a.dtype)].map { |x| convert_image_dtype(x, :float) }
      end

      def gaussian_window(size, sigma)
        centre = cast_to(size - 1, :float) / 2
        squares = Math.square(Tf.range(size, dtype: :float) - centre)
        squared_distances = squares + Tf.expand_dims(squares, 1)
        exponents = squared_distances * -0.5 / Math.square(as_dtype(sigma, :float))
        # A softmax is `exp`, scaled to a sum of 1.
        weights = NN.softmax(Tf.reshape(exponents, [-1]))
        Tf.reshape(weights, [size, size, 1, 1])
      end

      # The paper's formula, at each position of the window.
      def local_similarity(x, y, window, c1, c2)
        mean_x = local_mean(x, window)
        mean_y = local_mean(y, window)
        twice_product_of_means = mean_x * mean_y * 2
        squares_of_means = (mean_x * mean_x) + (mean_y * mean_y)
        luminance = (twice_product_of_means + c1) / (squares_of_means + c1)

        twice_covariance = (local_mean(x * y, window) * 2) - twice_product_of_means
        variances = local_mean((x * x) + (y * y), window) - squares_of_means
        structure = (twice_covariance + c2) / (variances + c2)
        luminance * structure
      end

      # A convolution needs a batch axis and takes several, so one more suits an image and a batch.
      def local_mean(image, window) = filter_each_channel(Tf.expand_dims(image, 0), window)[0]
    end
  end
end
