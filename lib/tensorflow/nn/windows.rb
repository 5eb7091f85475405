# frozen_string_literal: true

module TensorFlow
  # The strides, dilations and paddings of the windows that convolutions and pools slide.
  module NN
    class << self
      private

      # The strides, the dilation rates and the padding, each for the spatial axes alone.
      def window_options(spatial, strides, dilations, padding, format)
        [
          spatial_sizes(strides, spatial, format, "strides"),
          spatial_sizes(dilations, spatial, format, "dilations"),
          spatial_padding(padding, spatial, format)
        ]
      end

      # One number for each spatial axis. `value` has one for all of them, one for each of them, or
      # one for each axis of the input.
      def spatial_sizes(value, spatial, format, name)
        sizes = known_integers(value || 1, name)
        sizes = without_batch_and_channels(sizes, format, 1, name) if sizes.size == spatial + 2
        sizes *= spatial if sizes.size == 1
        return sizes if sizes.size == spatial && sizes.all?(&:positive?)

        invalid!("#{name} must be 1, #{spatial} or #{spatial + 2} positive Integers, " \
                 "got #{known(value).inspect}")
      end

      # "SAME", "VALID", or a [before, after] pair for each spatial axis.
      def spatial_padding(padding, spatial, format)
        return option(padding, "padding", "SAME", "VALID") unless padding.is_a?(Array)

        pairs = padding.map { |pair| known_integers(pair, "padding") }
        unless pairs.size == spatial + 2 && pairs.all? { |pair| pair.size == 2 && pair.min >= 0 }
          invalid!("padding must be :same, :valid or #{spatial + 2} pairs of counts, got #{pairs}")
        end
        without_batch_and_channels(pairs, format, [0, 0], "padding")
      end

      # The items for the spatial axes. The other two must be `neutral`.
      def without_batch_and_channels(items, format, neutral, name)
        batch, *spatial_items = items
        channels = channels_first?(format) ? spatial_items.shift : spatial_items.pop
        return spatial_items if batch == neutral && channels == neutral

        invalid!("#{name} must be #{neutral} for the batch and the channels, got #{items}")
      end

      # The sizes with a 1 for the batch and for the channels, as the kernels take them. Under
      # GC.stress, Ruby 3.1 can crash while it compiles `[1, *sizes, 1]`.
      def all_axes(sizes) = [1] + sizes + [1]

      def padding_attrs(padding)
        return {padding:} unless padding.is_a?(Array)

        {padding: "EXPLICIT", explicit_paddings: [0, 0, *padding.flatten, 0, 0]}
      end

      # TensorFlow has no 1-D kernels, so the block runs a 2-D one on images of height 1. It gets
      # those images and their padding.
      def as_images_of_one_row(x, padding)
        padding = [[0, 0], *padding] if padding.is_a?(Array)
        result = yield Tf.expand_dims(x, 1), padding
        Tf.squeeze(result, axis: 1)
      end

      # Gives a dilated window to an op that has none, by moving every nth position into the batch.
      # The block runs the op with VALID padding.
      def dilated(x, window, rates, strides, padding)
        invalid!("strides and dilations cannot both be above 1") unless strides.all?(1)
        base_paddings = dilated_padding(window, rates, padding)
        paddings, crops = Tf.required_space_to_batch_paddings(dims(x)[1..-2], rates, base_paddings:)
        result = yield Tf.space_to_batch(x, rates, paddings)
        Tf.batch_to_space(result, rates, crops)
      end

      # A [before, after] pair for each spatial axis.
      def dilated_padding(window, rates, padding)
        return padding if padding.is_a?(Array)
        return window.map { [0, 0] } if padding == "VALID"

        window.zip(rates).map do |size, rate|
          total = (size - 1) * rate
          [total / 2, total - (total / 2)]
        end
      end
    end
  end
end
