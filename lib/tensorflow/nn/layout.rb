# frozen_string_literal: true

module TensorFlow
  # Where the batch, the spatial axes and the channels lie.
  module NN
    DATA_FORMATS = %w[NWC NHWC NDHWC N...C NCW NCHW NCDHW NC...].freeze
    private_constant :DATA_FORMATS

    class << self
      # Spreads the channels of each pixel over a square of `block_size` by `block_size` pixels. For
      # a size `n`, `[batch, height, width, channels * n * n]` gives
      # `[batch, height * n, width * n, channels]`.
      #
      # @example
      #   Tf::NN.depth_to_space([[[[1, 2, 3, 4]]]], 2) # => [[[[1], [2]], [[3], [4]]]]
      def depth_to_space(input, block_size, data_format: "NHWC")
        channels_last(input, 2, data_format) { |x| op(:DepthToSpace, x, block_size:) }
      end

      # The inverse of `depth_to_space`: each square of pixels becomes the channels of one pixel.
      # The height and the width must be multiples of `block_size`.
      #
      # @example
      #   Tf::NN.space_to_depth([[[[1], [2]], [[3], [4]]]], 2) # => [[[[1, 2, 3, 4]]]]
      def space_to_depth(input, block_size, data_format: "NHWC")
        channels_last(input, 2, data_format) { |x| op(:SpaceToDepth, x, block_size:) }
      end

      private

      def channels_first?(format)
        return false if format.nil?

        option(format, "data_format", *DATA_FORMATS).start_with?("NC")
      end

      # Yields the input with one batch axis in front and the channels last, which is the only
      # layout that every CPU kernel takes. Gives the block's result the input's layout again.
      #
      # Here and in the other helpers, `spatial` is the number of spatial axes.
      def channels_last(input, spatial, format, &)
        x = ranked(input, (spatial + 2).., "the input of a #{spatial}-D op")
        return with_one_batch_axis(x, spatial, &) unless channels_first?(format)

        rank = rank_of(x)
        order = order_with_last(rank - spatial - 1, rank)
        result = with_one_batch_axis(Tf.transpose(x, perm: order), spatial, &)
        original_order = Array.new(rank) { |axis| order.index(axis) }
        Tf.transpose(result, perm: original_order)
      end

      def with_one_batch_axis(x, spatial)
        return yield x if x.num_dims.nil? || x.num_dims == spatial + 2

        batch = dims(x)[..(-spatial - 2)]
        result = yield Tf.reshape(x, [product(batch), *dims(x).last(spatial + 1)])
        Tf.reshape(result, batch + dims(result).drop(1))
      end

      # The number of spatial axes of an input or of filters, which have two more axes besides.
      def spatial_rank(x, name) = rank_of(ranked(x, 3..5, name)) - 2

      # The permutation that moves one axis to the end.
      def order_with_last(axis, rank) = [*0...axis, *(axis + 1)...rank, axis]
    end
  end
end
