# frozen_string_literal: true

module TensorFlow
  # Pooling.
  module NN
    MaxPoolWithArgmax = results(:output, :argmax)
    private_constant :MaxPoolWithArgmax

    %w[avg max].each do |kind|
      define_singleton_method(:"#{kind}_pool") do |input, ksize, strides, padding, data_format: nil|
        spatial = rank_of(ranked(input, 3..5, "input")) - 2
        pool(input, spatial_sizes(ksize, spatial, data_format, "ksize"), kind, strides:, padding:, data_format:)
      end

      {1 => "NWC", 2 => "NHWC", 3 => "NDHWC"}.each do |spatial, default_format|
        name = :"#{kind}_pool#{spatial}d"
        define_singleton_method(name) do |input, ksize, strides, padding, data_format: default_format|
          window = spatial_sizes(ksize, spatial, data_format, "ksize")
          pool(ranked(input, spatial + 2, "input"), window, kind, strides:, padding:, data_format:)
        end
      end
    end

    class << self
      def pool(input, window_shape, pooling_type, strides: nil, padding: "VALID", data_format: nil, dilations: nil)
        type = option(pooling_type, "pooling_type", "AVG", "MAX") == "AVG" ? :AvgPool : :MaxPool
        window = known_integers(window_shape, "window_shape")
        invalid!("window_shape must have 1 to 3 sizes, got #{window}") unless window.size.between?(1, 3)
        strides, rates, padding = window_options(window.size, strides, dilations, padding, data_format)
        channels_last(type == :AvgPool ? inexact(input) : input, window.size, data_format) do |x|
          next pooled(type, x, window, strides, padding) if rates.all?(1)

          invalid!("a dilated pool needs VALID padding") unless padding == "VALID"
          dilated(x, window, rates, strides, padding) { pooled(type, _1, window, strides, padding) }
        end
      end

      def max_pool_with_argmax(input, ksize, strides, padding, data_format: "NHWC", output_dtype: :int64,
                               include_batch_in_index: false)
        option(data_format, "data_format", "NHWC")
        ksize, strides = {ksize:, strides:}.map { |name, sizes| [1, *spatial_sizes(sizes, 2, nil, name), 1] }
        MaxPoolWithArgmax.new(op(:MaxPoolWithArgmax, input, ksize:, strides:, padding:, Targmax: output_dtype,
                                                            include_batch_in_index:))
      end

      private

      def pooled(type, x, window, strides, padding)
        if window.size == 1
          padding = [[0, 0], *padding] if padding.is_a?(Array)
          return Tf.squeeze(pooled(type, Tf.expand_dims(x, 1), [1, *window], [1, *strides], padding), axis: 1)
        end
        type = :"#{type}3D" if window.size == 3
        op(type, x, ksize: [1, *window, 1], strides: [1, *strides, 1], **padding_attrs(padding))
      end
    end
  end
end
