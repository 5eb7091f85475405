# frozen_string_literal: true

module TensorFlow
  # Convolutions.
  module NN
    class << self
      # Like `conv2d`, along one axis. `input` is `[batch, width, in_channels]`, and `filters` is
      # `[filter_width, in_channels, out_channels]`.
      #
      # @example
      #   signal = Tf.reshape([1.0, 2.0, 3.0], [1, 3, 1])
      #   filters = Tf.reshape([1.0, 10.0], [2, 1, 1])
      #   Tf.squeeze(Tf::NN.conv1d(signal, filters, 1, :valid)) # => [21.0, 32.0]
      #   Tf.squeeze(Tf::NN.conv1d(signal, filters, 1, :same)) # => [21.0, 32.0, 3.0]
      def conv1d(input, filters, stride, padding, data_format: "NWC", dilations: nil)
        filters = ranked(filters, 3, "filters")
        convolution(input, filters, strides: stride, padding:, data_format:, dilations:)
      end

      # Slides filters over images, without flipping them, and sums the products at each position.
      #
      # `input` is `[batch, height, width, in_channels]`, with one batch axis or more. `filters` is
      # `[filter_height, filter_width, in_channels, out_channels]` in either data format. The result
      # has `out_channels`. {NN} describes `strides`, `padding`, `data_format:` and `dilations:`.
      #
      # @example
      #   images = Tf.ones([8, 28, 28, 3], dtype: :float)
      #   filters = Tf.ones([5, 5, 3, 16], dtype: :float)
      #   Tf::NN.conv2d(images, filters, 1, :valid).shape # => [8, 24, 24, 16]
      #   Tf::NN.conv2d(images, filters, 2, :same).shape # => [8, 14, 14, 16]
      def conv2d(input, filters, strides, padding, data_format: "NHWC", dilations: nil)
        filters = ranked(filters, 4, "filters")
        convolution(input, filters, strides:, padding:, data_format:, dilations:)
      end

      # Like `conv2d`, over volumes. `input` is `[batch, depth, height, width, in_channels]`, and
      # `filters` is `[filter_depth, filter_height, filter_width, in_channels, out_channels]`.
      # Strides and dilations cannot both be above 1.
      #
      # @example
      #   volumes = Tf.ones([1, 4, 4, 4, 1], dtype: :float)
      #   filters = Tf.ones([3, 3, 3, 1, 5], dtype: :float)
      #   Tf::NN.conv3d(volumes, filters, 1, :valid).shape # => [1, 2, 2, 2, 5]
      def conv3d(input, filters, strides, padding, data_format: "NDHWC", dilations: nil)
        filters = ranked(filters, 5, "filters")
        convolution(input, filters, strides:, padding:, data_format:, dilations:)
      end

      # A `conv2d` with a stride of 1, whose filters read every `rate`-th pixel.
      #
      # @example
      #   images = Tf.ones([1, 9, 9, 1], dtype: :float)
      #   filters = Tf.ones([3, 3, 1, 1], dtype: :float)
      #   Tf::NN.atrous_conv2d(images, filters, 2, :valid).shape # => [1, 5, 5, 1]
      def atrous_conv2d(value, filters, rate, padding)
        conv2d(value, filters, 1, padding, dilations: rate)
      end

      # `conv1d`, `conv2d` or `conv3d`, whichever suits the rank of the filters. The stride is 1 by
      # default.
      #
      # @example
      #   Tf::NN.convolution([[[1.0], [2.0], [3.0]]], [[[1.0]], [[10.0]]]) # => [[[21.0], [32.0]]]
      def convolution(input, filters, strides: nil, padding: "VALID", data_format: nil,
                      dilations: nil)
        input, filters = unify(input, filters)
        spatial = spatial_rank(filters, "filters")
        strides, rates, padding = window_options(spatial, strides, dilations, padding, data_format)
        channels_last(input, spatial, data_format) do |x|
          case spatial
          when 1 then convolve_1d(x, filters, strides, rates, padding)
          when 2 then convolve_2d(x, filters, strides, rates, padding)
          else convolve_3d(x, filters, strides, rates, padding)
          end
        end
      end

      # Like `conv2d`, but each channel has filters of its own, and channels do not mix. `filter` is
      # `[filter_height, filter_width, channels, multiplier]`, and the result has
      # `channels * multiplier` channels. Strides and dilations cannot both be above 1.
      #
      # @example
      #   filter = Tf.reshape([1.0, 10.0, 100.0, 1000.0], [1, 1, 2, 2])
      #   Tf::NN.depthwise_conv2d([[[[1.0, 2.0]]]], filter, 1, :valid)
      #   # => [[[[1.0, 10.0, 200.0, 2000.0]]]]
      def depthwise_conv2d(input, filter, strides, padding, data_format: nil, dilations: nil)
        input, filter = unify(input, filter)
        strides, rates, padding = window_options(2, strides, dilations, padding, data_format)
        channels_last(input, 2, data_format) do |x|
          next convolve_depthwise(x, filter, strides, padding) if rates.all?(1)

          window = dims(ranked(filter, 4, "filter")).first(2)
          dilated(x, window, rates, strides, padding) do |batch|
            convolve_depthwise(batch, filter, strides, "VALID")
          end
        end
      end

      # A `depthwise_conv2d`, and then a `conv2d` that mixes the channels of each pixel.
      # `pointwise_filter` is `[1, 1, channels * multiplier, out_channels]`. The options belong to
      # the first step.
      #
      # @example
      #   images = Tf.ones([1, 9, 9, 3], dtype: :float)
      #   depthwise = Tf.ones([3, 3, 3, 2], dtype: :float)
      #   pointwise = Tf.ones([1, 1, 6, 16], dtype: :float)
      #   Tf::NN.separable_conv2d(images, depthwise, pointwise, 1, :same).shape # => [1, 9, 9, 16]
      def separable_conv2d(input, depthwise_filter, pointwise_filter, strides, padding,
                           data_format: nil, dilations: nil)
        unmixed =
          depthwise_conv2d(input, depthwise_filter, strides, padding, data_format:, dilations:)
        pointwise, = unify(pointwise_filter, unmixed)
        pointwise = ranked(pointwise, 4, "pointwise_filter")
        one_by_one = Dispatch::Shapes.compatible?(pointwise.shape&.first(2), [1, 1])
        invalid!("pointwise_filter must be 1 by 1, got #{pointwise.shape}") unless one_by_one
        conv2d(unmixed, pointwise, 1, "VALID", data_format:)
      end

      private

      def convolve_1d(x, filters, strides, rates, padding)
        as_images_of_one_row(x, padding) do |images, image_padding|
          filters_2d = Tf.expand_dims(filters, 0)
          convolve_2d(images, filters_2d, [1, *strides], [1, *rates], image_padding)
        end
      end

      def convolve_2d(x, filters, strides, rates, padding)
        # On the CPU, the op's own dilation has no gradient. So it serves only beside a stride.
        if strides.all?(1) && !rates.all?(1)
          dilated(x, dims(filters).first(2), rates, strides, padding) do |batch|
            convolve_2d(batch, filters, [1, 1], [1, 1], "VALID")
          end
        else
          op(:Conv2D, x, filters,
             strides: all_axes(strides), dilations: all_axes(rates), **padding_attrs(padding))
        end
      end

      # On the CPU, the op takes neither a dilation nor pairs for a padding.
      def convolve_3d(x, filters, strides, rates, padding)
        if !rates.all?(1)
          dilated(x, dims(filters).first(3), rates, strides, padding) do |batch|
            convolve_3d(batch, filters, strides, [1, 1, 1], "VALID")
          end
        elsif padding.is_a?(Array)
          convolve_3d(Tf.pad(x, [[0, 0], *padding, [0, 0]]), filters, strides, rates, "VALID")
        else
          op(:Conv3D, x, filters, strides: all_axes(strides), padding:)
        end
      end

      def convolve_depthwise(x, filter, strides, padding)
        op(:DepthwiseConv2dNative, x, filter, strides: all_axes(strides), **padding_attrs(padding))
      end
    end
  end
end
