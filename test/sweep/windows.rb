# frozen_string_literal: true

require_relative "recipe"

module Sweep
  # The ops of convolutions and pools, on shapes that agree with each other but may be empty. A layer stops at the
  # first op that refuses, and random shapes never agree.
  module Windows
    OPS = Tf::RawOps
    # Each with its number of spatial axes.
    CONVOLUTIONS = {
      %i[conv2d conv2d_backprop_input conv2d_backprop_filter] => 2,
      %i[depthwise_conv2d_native depthwise_conv2d_native_backprop_input depthwise_conv2d_native_backprop_filter] => 2,
      %i[conv3d conv3d_backprop_input_v2 conv3d_backprop_filter_v2] => 3
    }.freeze
    POOLS = {avg_pool: 2, max_pool: 2, avg_pool3d: 3, max_pool3d: 3}.freeze

    def self.all
      convolutions = CONVOLUTIONS.flat_map do |names, axes|
        names.map.with_index do |name, role|
          Recipe.new("#{name} (agreeing shapes)") { extend(Windows).convolution_call(name, role, axes) }
        end
      end
      pools = POOLS.map do |name, axes|
        Recipe.new("#{name} (agreeing shapes)") { extend(Windows).pool_call(name, axes) }
      end
      convolutions + pools
    end

    # `role` is 0 for the convolution, 1 for its gradient by the input and 2 for that by the filter.
    def convolution_call(name, role, axes)
      input, window, options = geometry(axes)
      filter = [*window, input.last, pick([0, 1, 2, 2])]
      channels = name.start_with?("depthwise") ? filter.last * input.last : filter.last
      result = filled([input.first, *positions(input, window, **options), channels])
      arguments = [[filled(input), filled(filter)], [input, filled(filter), result], [filled(input), filter, result]]
      Call.new(OPS, name, *arguments[role], **options)
    end

    def pool_call(name, axes)
      input, window, options = geometry(axes)
      Call.new(OPS, name, filled(input), ksize: [1, *window, 1], **options)
    end

    private

    def geometry(axes)
      input = [pick([0, 1, 2, 2]), *some([axes]) { pick([0, 1, 1, 2, 4, 4]) }, pick([0, 1, 2, 2])]
      window = Array.new(axes) { chance(0.05) ? 0 : pick([1, 2, 3]) }
      [input, window, {strides: [1, *[pick([1, 2, 3])] * axes, 1], padding: pick(%w[SAME VALID])}]
    end

    def positions(input, window, strides:, padding:)
      input[1..-2].zip(window, strides.drop(1)).map do |size, length, stride|
        [(size - (padding == "SAME" ? 1 : length) + stride) / stride, 0].max
      end
    end
  end
end
