# frozen_string_literal: true

module TensorFlow
  # Convolutions run backwards.
  module NN
    class << self
      # Like `conv2d_transpose`, along one axis. `filters` is
      # `[filter_width, out_channels, in_channels]`.
      #
      # @example
      #   signal = Tf.reshape([1.0, 2.0], [1, 2, 1])
      #   filters = Tf.reshape([1.0, 10.0], [2, 1, 1])
      #   Tf.squeeze(Tf::NN.conv1d_transpose(signal, filters, [1, 4, 1], 2))
      #   # => [1.0, 10.0, 2.0, 20.0]
      def conv1d_transpose(input, filters, output_shape, strides, padding: "SAME",
                           data_format: "NWC", dilations: nil)
        filters = ranked(filters, 3, "filters")
        conv_transpose(input, filters, output_shape, strides, padding:, data_format:, dilations:)
      end

      # Runs a `conv2d` backwards, which enlarges images: each pixel adds the filters, weighted by
      # its channels, to a window of the result.
      #
      # `filters` is `[filter_height, filter_width, out_channels, in_channels]`. `output_shape` is
      # the whole shape of the result. A `conv2d` with the same filters and options must take that
      # shape to the input's.
      #
      # @example
      #   images = Tf.ones([8, 14, 14, 16], dtype: :float)
      #   filters = Tf.ones([3, 3, 4, 16], dtype: :float)
      #   Tf::NN.conv2d_transpose(images, filters, [8, 28, 28, 4], 2).shape # => [8, 28, 28, 4]
      def conv2d_transpose(input, filters, output_shape, strides, padding: "SAME",
                           data_format: "NHWC", dilations: nil)
        filters = ranked(filters, 4, "filters")
        conv_transpose(input, filters, output_shape, strides, padding:, data_format:, dilations:)
      end

      # Like `conv2d_transpose`, over volumes. `filters` is
      # `[filter_depth, filter_height, filter_width, out_channels, in_channels]`, and `padding:`
      # takes no pairs.
      def conv3d_transpose(input, filters, output_shape, strides, padding: "SAME",
                           data_format: "NDHWC", dilations: nil)
        filters = ranked(filters, 5, "filters")
        conv_transpose(input, filters, output_shape, strides, padding:, data_format:, dilations:)
      end

      # `conv1d_transpose`, `conv2d_transpose` or `conv3d_transpose`, whichever suits the rank of
      # the filters.
      def conv_transpose(input, filters, output_shape, strides, padding: "SAME", data_format: nil,
                         dilations: nil)
        input, filters = unify(input, filters)
        spatial = spatial_rank(filters, "filters")
        strides, rates, padding = window_options(spatial, strides, dilations, padding, data_format)
        filters = dilated_filters(filters, rates) unless rates.all?(1)
        shape = channels_last_shape(output_shape, spatial, data_format)
        channels_last(input, spatial, data_format) do |x|
          case spatial
          when 1 then transposed_1d(x, filters, shape, strides, padding)
          when 2 then transposed_2d(x, filters, shape, strides, padding)
          else transposed_3d(x, filters, shape, strides, padding)
          end
        end
      end

      # Runs an `atrous_conv2d` backwards: a `conv2d_transpose` with a stride of 1 and the dilation
      # `rate`.
      #
      # @example
      #   images = Tf.ones([1, 5, 5, 1], dtype: :float)
      #   filters = Tf.ones([3, 3, 1, 1], dtype: :float)
      #   Tf::NN.atrous_conv2d_transpose(images, filters, [1, 9, 9, 1], 2, :valid).shape
      #   # => [1, 9, 9, 1]
      def atrous_conv2d_transpose(value, filters, output_shape, rate, padding)
        conv2d_transpose(value, filters, output_shape, 1, padding:, dilations: rate)
      end

      # The gradient of a `depthwise_conv2d` for its filter, whose shape is `filter_sizes`.
      # `out_backprop` is the gradient for the convolution's result. Dilations above 1 and channels
      # first raise `UnimplementedError`.
      #
      # @example
      #   Tf::NN.depthwise_conv2d_backprop_filter([[[[3.0]]]], [1, 1, 1, 1], [[[[2.0]]]], 1, :valid)
      #   # => [[[[6.0]]]]
      def depthwise_conv2d_backprop_filter(input, filter_sizes, out_backprop, strides, padding,
                                           data_format: "NHWC", dilations: [1, 1, 1, 1])
        attrs = depthwise_attrs(strides, padding, data_format, dilations)
        op(:DepthwiseConv2dNativeBackpropFilter, input, filter_sizes, out_backprop, attrs)
      end

      # The gradient of a `depthwise_conv2d` for its input, whose shape is `input_sizes`.
      # `out_backprop` is the gradient for the convolution's result. Dilations above 1 and channels
      # first raise `UnimplementedError`.
      #
      # @example
      #   Tf::NN.depthwise_conv2d_backprop_input([1, 1, 1, 1], [[[[5.0]]]], [[[[2.0]]]], 1, :valid)
      #   # => [[[[10.0]]]]
      def depthwise_conv2d_backprop_input(input_sizes, filter, out_backprop, strides, padding,
                                          data_format: "NHWC", dilations: [1, 1, 1, 1])
        attrs = depthwise_attrs(strides, padding, data_format, dilations)
        op(:DepthwiseConv2dNativeBackpropInput, input_sizes, filter, out_backprop, attrs)
      end

      private

      def depthwise_attrs(strides, padding, data_format, dilations)
        strides, rates, padding = window_options(2, strides, dilations, padding, data_format)
        # The kernels would take both and then ignore them.
        unsupported!(dilations: !rates.all?(1), data_format: channels_first?(data_format))
        {strides: all_axes(strides), **padding_attrs(padding)}
      end

      def channels_last_shape(shape, spatial, format)
        sizes = Tf.unstack(tensor(shape, :int32), num: spatial + 2)
        return sizes unless channels_first?(format)

        batch, channels, *spatial_axes = sizes
        [batch, *spatial_axes, channels]
      end

      # The CPU kernels take no dilation, so the filters get zeros between their weights.
      def dilated_filters(filters, rates)
        rates.each_with_index { |rate, axis| filters = with_zeros_between(filters, axis, rate) }
        filters
      end

      # Puts `rate - 1` zeros after each element along the axis, and cuts off the last ones.
      def with_zeros_between(x, axis, rate)
        sizes = dims(x).dup
        sizes[axis] *= rate
        new_axis = axis + 1
        paddings = Array.new(sizes.size + 1) { |index| [0, index == new_axis ? rate - 1 : 0] }
        spread = Tf.reshape(Tf.pad(Tf.expand_dims(x, new_axis), paddings), sizes)
        whole_axes = [true] * axis
        spread[*whole_axes, ...(sizes[axis] - rate + 1)]
      end

      def transposed_1d(x, filters, shape, strides, padding)
        batch, width, channels = shape
        as_images_of_one_row(x, padding) do |images, image_padding|
          filters_2d = Tf.expand_dims(filters, 0)
          image_shape = [batch, 1, width, channels]
          transposed_2d(images, filters_2d, image_shape, [1, *strides], image_padding)
        end
      end

      def transposed_2d(x, filters, shape, strides, padding)
        op(:Conv2DBackpropInput, shape, filters, x,
           strides: all_axes(strides), **padding_attrs(padding))
      end

      def transposed_3d(x, filters, shape, strides, padding)
        op(:Conv3DBackpropInputV2, shape, filters, x, strides: all_axes(strides), padding:)
      end
    end
  end
end
