# frozen_string_literal: true

module TensorFlow
  # Convolutions run backwards.
  module NN
    {1 => "NWC", 2 => "NHWC", 3 => "NDHWC"}.each do |spatial, default_format|
      define_singleton_method(:"conv#{spatial}d_transpose") do |input, filters, output_shape, strides, padding: "SAME",
                                                                data_format: default_format, dilations: nil|
        filters = ranked(filters, spatial + 2, "filters")
        conv_transpose(input, filters, output_shape, strides, padding:, data_format:, dilations:)
      end
    end

    class << self
      def conv_transpose(input, filters, output_shape, strides, padding: "SAME", data_format: nil, dilations: nil)
        input, filters = unify(input, filters)
        spatial = rank_of(ranked(filters, 3..5, "filters")) - 2
        strides, rates, padding = window_options(spatial, strides, dilations, padding, data_format)
        filters = with_holes(filters, rates) unless rates.all?(1)
        shape = Tf.unstack(tensor(output_shape, :int32), num: spatial + 2)
        shape << shape.delete_at(1) if channels_first?(data_format)
        channels_last(input, spatial, data_format) do |x|
          send(:"deconvolve#{spatial}", x, filters, shape, strides, padding)
        end
      end

      def atrous_conv2d_transpose(value, filters, output_shape, rate, padding)
        conv2d_transpose(value, filters, output_shape, 1, padding:, dilations: rate)
      end

      def depthwise_conv2d_backprop_filter(input, filter_sizes, out_backprop, strides, padding, data_format: "NHWC",
                                           dilations: [1, 1, 1, 1])
        op(:DepthwiseConv2dNativeBackpropFilter, input, filter_sizes, out_backprop,
           depthwise_attrs(strides, padding, data_format, dilations))
      end

      def depthwise_conv2d_backprop_input(input_sizes, filter, out_backprop, strides, padding, data_format: "NHWC",
                                          dilations: [1, 1, 1, 1])
        op(:DepthwiseConv2dNativeBackpropInput, input_sizes, filter, out_backprop,
           depthwise_attrs(strides, padding, data_format, dilations))
      end

      private

      def depthwise_attrs(strides, padding, data_format, dilations)
        strides, rates, padding = window_options(2, strides, dilations, padding, data_format)
        # The kernels would take both and then ignore them.
        unsupported!(dilations: !rates.all?(1), data_format: channels_first?(data_format))
        {strides: [1, *strides, 1], **padding_attrs(padding)}
      end

      # The CPU kernels take no dilation, so the filter gets zeros between its taps.
      def with_holes(filters, rates)
        rates.each_with_index.reduce(filters) do |spread, (rate, axis)|
          sizes = dims(spread).dup.tap { _1[axis] *= rate }
          gaps = Array.new(sizes.size + 1) { [0, _1 == axis + 1 ? rate - 1 : 0] }
          padded = Tf.pad(Tf.expand_dims(spread, axis + 1), gaps)
          Tf.reshape(padded, sizes)[*[true] * axis, ...(sizes[axis] - rate + 1)]
        end
      end

      def deconvolve1(x, filters, shape, strides, padding)
        padding = [[0, 0], *padding] if padding.is_a?(Array)
        wide_shape = shape.dup.insert(1, 1)
        wide = deconvolve2(Tf.expand_dims(x, 1), Tf.expand_dims(filters, 0), wide_shape, [1, *strides], padding)
        Tf.squeeze(wide, axis: 1)
      end

      def deconvolve2(x, filters, shape, strides, padding)
        op(:Conv2DBackpropInput, shape, filters, x, strides: [1, *strides, 1], **padding_attrs(padding))
      end

      def deconvolve3(x, filters, shape, strides, padding)
        op(:Conv3DBackpropInputV2, shape, filters, x, strides: [1, *strides, 1], padding:)
      end
    end
  end
end
