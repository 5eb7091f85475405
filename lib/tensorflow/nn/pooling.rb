# frozen_string_literal: true

module TensorFlow
  # Pooling.
  module NN
    MaxPoolWithArgmax = results(:output, :argmax)
    private_constant :MaxPoolWithArgmax

    class << self
      # The maximum of each window, for each channel by itself. The input has a batch axis, one to
      # three spatial axes and the channels.
      #
      # `ksize` is the size of the window, in any form that `strides` takes; see {NN}. With three
      # spatial axes, `padding` takes no pairs.
      #
      # @example
      #   image = Tf.reshape([1.0, 5.0, 2.0, 3.0], [1, 2, 2, 1])
      #   Tf::NN.max_pool(image, 2, 2, :valid) # => [[[[5.0]]]]
      def max_pool(input, ksize, strides, padding, data_format: nil)
        window = spatial_sizes(ksize, spatial_rank(input, "input"), data_format, "ksize")
        pool(input, window, "MAX", strides:, padding:, data_format:)
      end

      # A `max_pool` that takes only `[batch, width, channels]`.
      #
      # @example
      #   Tf::NN.max_pool1d([[[1.0], [5.0], [2.0]]], 2, 2, :same) # => [[[5.0], [2.0]]]
      def max_pool1d(input, ksize, strides, padding, data_format: "NWC")
        pool_with_rank("MAX", 1, input, ksize, strides, padding, data_format)
      end

      # A `max_pool` that takes only `[batch, height, width, channels]`.
      def max_pool2d(input, ksize, strides, padding, data_format: "NHWC")
        pool_with_rank("MAX", 2, input, ksize, strides, padding, data_format)
      end

      # A `max_pool` that takes only `[batch, depth, height, width, channels]`.
      def max_pool3d(input, ksize, strides, padding, data_format: "NDHWC")
        pool_with_rank("MAX", 3, input, ksize, strides, padding, data_format)
      end

      # Like `max_pool`, with the mean of each window. `padding` takes no pairs, and what `:same`
      # adds does not count towards a mean.
      #
      # @example
      #   Tf::NN.avg_pool([[[1.0], [5.0], [2.0]]], 2, 2, :same) # => [[[3.0], [2.0]]]
      def avg_pool(input, ksize, strides, padding, data_format: nil)
        window = spatial_sizes(ksize, spatial_rank(input, "input"), data_format, "ksize")
        pool(input, window, "AVG", strides:, padding:, data_format:)
      end

      # An `avg_pool` that takes only `[batch, width, channels]`.
      def avg_pool1d(input, ksize, strides, padding, data_format: "NWC")
        pool_with_rank("AVG", 1, input, ksize, strides, padding, data_format)
      end

      # An `avg_pool` that takes only `[batch, height, width, channels]`.
      def avg_pool2d(input, ksize, strides, padding, data_format: "NHWC")
        pool_with_rank("AVG", 2, input, ksize, strides, padding, data_format)
      end

      # An `avg_pool` that takes only `[batch, depth, height, width, channels]`.
      def avg_pool3d(input, ksize, strides, padding, data_format: "NDHWC")
        pool_with_rank("AVG", 3, input, ksize, strides, padding, data_format)
      end

      # `max_pool` or `avg_pool`, as `pooling_type` is `:max` or `:avg`. `window_shape` has one size
      # for each spatial axis. The stride is 1 by default. `dilations:` above 1 need that stride and
      # `:valid` padding.
      #
      # @example
      #   signal = Tf.reshape([1.0, 9.0, 3.0, 4.0], [1, 4, 1])
      #   Tf.squeeze(Tf::NN.pool(signal, [2], :max)) # => [9.0, 9.0, 4.0]
      #   Tf.squeeze(Tf::NN.pool(signal, [2], :max, dilations: 2)) # => [3.0, 9.0]
      def pool(input, window_shape, pooling_type, strides: nil, padding: "VALID", data_format: nil,
               dilations: nil)
        type = option(pooling_type, "pooling_type", "AVG", "MAX") == "AVG" ? :AvgPool : :MaxPool
        window = known_integers(window_shape, "window_shape")
        spatial = window.size
        invalid!("window_shape must have 1 to 3 sizes, got #{window}") unless spatial.between?(1, 3)
        strides, rates, padding = window_options(spatial, strides, dilations, padding, data_format)
        input = inexact(input) if type == :AvgPool
        channels_last(input, spatial, data_format) do |x|
          next pooled(type, x, window, strides, padding) if rates.all?(1)

          invalid!("a dilated pool needs VALID padding") unless padding == "VALID"
          dilated(x, window, rates, strides, padding) { pooled(type, _1, window, strides, padding) }
        end
      end

      # A `max_pool2d` that also says where each maximum was: an Array of two tensors, with the
      # readers `output` and `argmax`. The channels must be last, and `padding` takes no pairs.
      #
      # An index counts the elements of one flattened image, as `(y * width + x) * channels + c`.
      # With `include_batch_in_index:`, it counts those of the whole flattened batch.
      #
      # @example
      #   image = Tf.reshape([1.0, 2.0, 5.0, 3.0], [1, 2, 2, 1])
      #   Tf::NN.max_pool_with_argmax(image, 2, 2, :valid) # => [[[[[5.0]]]], [[[[2]]]]]
      def max_pool_with_argmax(input, ksize, strides, padding, data_format: "NHWC",
                               output_dtype: :int64, include_batch_in_index: false)
        option(data_format, "data_format", "NHWC")
        ksize = all_axes(spatial_sizes(ksize, 2, nil, "ksize"))
        strides = all_axes(spatial_sizes(strides, 2, nil, "strides"))
        outputs = op(:MaxPoolWithArgmax, input,
                     ksize:, strides:, padding:, Targmax: output_dtype, include_batch_in_index:)
        MaxPoolWithArgmax.new(outputs)
      end

      private

      def pool_with_rank(pooling_type, spatial, input, ksize, strides, padding, data_format)
        window = spatial_sizes(ksize, spatial, data_format, "ksize")
        input = ranked(input, spatial + 2, "input")
        pool(input, window, pooling_type, strides:, padding:, data_format:)
      end

      def pooled(type, x, window, strides, padding)
        return pooled_1d(type, x, window, strides, padding) if window.size == 1

        type = :"#{type}3D" if window.size == 3
        op(type, x, ksize: all_axes(window), strides: all_axes(strides),
                    **padding_attrs(padding))
      end

      def pooled_1d(type, x, window, strides, padding)
        as_images_of_one_row(x, padding) do |images, image_padding|
          pooled(type, images, [1, *window], [1, *strides], image_padding)
        end
      end
    end
  end
end
