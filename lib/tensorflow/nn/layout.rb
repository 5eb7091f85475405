# frozen_string_literal: true

module TensorFlow
  # Data formats, strides and paddings, which convolutions and pools share.
  module NN
    class << self
      def depth_to_space(input, block_size, data_format: "NHWC")
        channels_last(input, 2, data_format) { |x| op(:DepthToSpace, x, block_size:) }
      end

      def space_to_depth(input, block_size, data_format: "NHWC")
        channels_last(input, 2, data_format) { |x| op(:SpaceToDepth, x, block_size:) }
      end

      private

      def channels_first?(format)
        return false if format.nil?

        option(format, "data_format", *%w[NWC NHWC NDHWC N...C NCW NCHW NCDHW NC...]).start_with?("NC")
      end

      # Yields the input with one batch axis in front and the channels last, the only layout that every CPU kernel
      # takes, and gives the result the input's layout again.
      def channels_last(input, spatial, format, &)
        x = ranked(input, (spatial + 2).., "the input of a #{spatial}-D op")
        return with_one_batch_axis(x, spatial, &) unless channels_first?(format)

        order = [*0...rank_of(x)].tap { |axes| axes << axes.delete_at(-spatial - 1) }
        result = with_one_batch_axis(Tf.transpose(x, perm: order), spatial, &)
        Tf.transpose(result, perm: order.each_index.map { |axis| order.index(axis) })
      end

      def with_one_batch_axis(x, spatial)
        return yield x if x.num_dims.nil? || x.num_dims == spatial + 2

        batch = dims(x)[..(-spatial - 2)]
        result = yield Tf.reshape(x, [product(batch), *dims(x).last(spatial + 1)])
        Tf.reshape(result, batch + dims(result).drop(1))
      end

      # One number for each spatial axis, from one for all, one for each, or one for every axis.
      def spatial_sizes(value, spatial, format, name)
        sizes = known_integers(value || 1, name)
        sizes = without_batch_and_channels(sizes, format, 1, name) if sizes.size == spatial + 2
        sizes *= spatial if sizes.size == 1
        return sizes if sizes.size == spatial && sizes.all?(&:positive?)

        invalid!("#{name} must be 1, #{spatial} or #{spatial + 2} positive Integers, got #{known(value).inspect}")
      end

      def without_batch_and_channels(items, format, neutral, name)
        rest = items.drop(1)
        others = [items.first, rest.delete_at(channels_first?(format) ? 0 : -1)]
        return rest if others.all?(neutral)

        invalid!("#{name} must be #{neutral} for the batch and the channels, got #{items}")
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

      def padding_attrs(padding)
        padding.is_a?(Array) ? {padding: "EXPLICIT", explicit_paddings: [0, 0, *padding.flatten, 0, 0]} : {padding:}
      end

      # Gives a dilated window to an op that has none, by moving every nth position into the batch.
      # The block runs the op with VALID padding.
      def dilated(x, window, rates, strides, padding)
        invalid!("strides and dilations cannot both be above 1") unless strides.all?(1)
        spans = window.zip(rates).map { |size, rate| (size - 1) * rate }
        unless padding.is_a?(Array)
          padding = spans.map { |span| padding == "SAME" ? [span / 2, span - (span / 2)] : [0, 0] }
        end
        paddings, crops = Tf.required_space_to_batch_paddings(dims(x)[1..-2], rates, base_paddings: padding)
        Tf.batch_to_space(yield(Tf.space_to_batch(x, rates, paddings)), rates, crops)
      end
    end
  end
end
