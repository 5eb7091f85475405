# frozen_string_literal: true

module TensorFlow
  # Greyscale dilation and erosion.
  module NN
    class << self
      # Greyscale dilation, which makes bright regions grow. It adds the filter to each window of
      # the images, and takes the maximum. Channels do not mix.
      #
      # `filters` is `[filter_height, filter_width, channels]`. The other parameters are those of
      # `conv2d`, except that `padding` takes no pairs.
      #
      # @example
      #   row = Tf.reshape([0.0, 0.0, 5.0, 0.0, 0.0], [1, 1, 5, 1])
      #   flat = Tf.zeros([1, 3, 1], dtype: :float)
      #   Tf.squeeze(Tf::NN.dilation2d(row, flat, 1, :same, :nhwc, 1))
      #   # => [0.0, 5.0, 5.0, 5.0, 0.0]
      def dilation2d(input, filters, strides, padding, data_format, dilations)
        strides, rates, padding = window_options(2, strides, dilations, padding, data_format)
        channels_last(input, 2, data_format) do |x|
          op(:Dilation2D, x, filters, strides: all_axes(strides), rates: all_axes(rates), padding:)
        end
      end

      # Greyscale erosion, which makes bright regions shrink. It subtracts the filter, turned by
      # half a circle, from each window, and takes the minimum. The parameters are those of
      # `dilation2d`.
      #
      # @example
      #   row = Tf.reshape([0.0, 5.0, 5.0, 5.0, 0.0], [1, 1, 5, 1])
      #   flat = Tf.zeros([1, 3, 1], dtype: :float)
      #   Tf.squeeze(Tf::NN.erosion2d(row, flat, 1, :same, :nhwc, 1))
      #   # => [0.0, 0.0, 5.0, 0.0, 0.0]
      def erosion2d(value, filters, strides, padding, data_format, dilations)
        value, filters = unify(value, filters)
        turned = Tf.reverse(filters, [0, 1])
        -dilation2d(-value, turned, strides, padding, data_format, dilations)
      end
    end
  end
end
