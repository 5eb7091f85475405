# frozen_string_literal: true

module TensorFlow
  # Convolutions.
  module NN
    class << self
      def conv1d(input, filters, stride, padding, data_format: "NWC", dilations: nil)
        convolution(input, ranked(filters, 3, "filters"), strides: stride, padding:, data_format:, dilations:)
      end

      def conv2d(input, filters, strides, padding, data_format: "NHWC", dilations: nil)
        convolution(input, ranked(filters, 4, "filters"), strides:, padding:, data_format:, dilations:)
      end

      def conv3d(input, filters, strides, padding, data_format: "NDHWC", dilations: nil)
        convolution(input, ranked(filters, 5, "filters"), strides:, padding:, data_format:, dilations:)
      end

      def atrous_conv2d(value, filters, rate, padding) = conv2d(value, filters, 1, padding, dilations: rate)

      # The rank of the filters decides between one, two and three spatial axes.
      def convolution(input, filters, strides: nil, padding: "VALID", data_format: nil, dilations: nil)
        input, filters = unify(input, filters)
        spatial = rank_of(ranked(filters, 3..5, "filters")) - 2
        window = window_options(spatial, strides, dilations, padding, data_format)
        channels_last(input, spatial, data_format) { |x| send(:"convolve#{spatial}", x, filters, *window) }
      end

      def depthwise_conv2d(input, filter, strides, padding, data_format: nil, dilations: nil)
        input, filter = unify(input, filter)
        strides, rates, padding = window_options(2, strides, dilations, padding, data_format)
        run = ->(x, edges) { op(:DepthwiseConv2dNative, x, filter, strides: [1, *strides, 1], **padding_attrs(edges)) }
        channels_last(input, 2, data_format) do |x|
          next run.call(x, padding) if rates.all?(1)

          dilated(x, dims(ranked(filter, 4, "filter")).first(2), rates, strides, padding) { run.call(_1, "VALID") }
        end
      end

      def separable_conv2d(input, depthwise_filter, pointwise_filter, strides, padding, data_format: nil,
                           dilations: nil)
        spread = depthwise_conv2d(input, depthwise_filter, strides, padding, data_format:, dilations:)
        pointwise = ranked(unify(pointwise_filter, spread).first, 4, "pointwise_filter")
        one_by_one = Dispatch::Shapes.compatible?(pointwise.shape&.first(2), [1, 1])
        invalid!("pointwise_filter must be 1 by 1, got #{pointwise.shape}") unless one_by_one
        conv2d(spread, pointwise, 1, "VALID", data_format:)
      end

      def dilation2d(input, filters, strides, padding, data_format, dilations)
        strides, rates, padding = window_options(2, strides, dilations, padding, data_format)
        channels_last(input, 2, data_format) do |x|
          op(:Dilation2D, x, filters, strides: [1, *strides, 1], rates: [1, *rates, 1], padding:)
        end
      end

      def erosion2d(value, filters, strides, padding, data_format, dilations)
        value, filters = unify(value, filters)
        -dilation2d(-value, Tf.reverse(filters, [0, 1]), strides, padding, data_format, dilations)
      end

      private

      def window_options(spatial, strides, dilations, padding, format)
        [spatial_sizes(strides, spatial, format, "strides"), spatial_sizes(dilations, spatial, format, "dilations"),
         spatial_padding(padding, spatial, format)]
      end

      def convolve1(x, filters, strides, rates, padding)
        padding = [[0, 0], *padding] if padding.is_a?(Array)
        wide = convolve2(Tf.expand_dims(x, 1), Tf.expand_dims(filters, 0), [1, *strides], [1, *rates], padding)
        Tf.squeeze(wide, axis: 1)
      end

      # On the CPU, the op's own dilation has no gradient.
      def convolve2(x, filters, strides, rates, padding)
        if strides.all?(1) && !rates.all?(1)
          window = dims(filters).first(2)
          return dilated(x, window, rates, strides, padding) { convolve2(_1, filters, [1, 1], [1, 1], "VALID") }
        end

        op(:Conv2D, x, filters, strides: [1, *strides, 1], dilations: [1, *rates, 1], **padding_attrs(padding))
      end

      def convolve3(x, filters, strides, rates, padding)
        run = ->(input, edges) { op(:Conv3D, input, filters, strides: [1, *strides, 1], padding: edges) }
        unless rates.all?(1)
          return dilated(x, dims(filters).first(3), rates, strides, padding) { run.call(_1, "VALID") }
        end

        padding.is_a?(Array) ? run.call(Tf.pad(x, [[0, 0], *padding, [0, 0]]), "VALID") : run.call(x, padding)
      end
    end
  end
end
