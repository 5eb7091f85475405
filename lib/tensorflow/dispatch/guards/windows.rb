# frozen_string_literal: true

module TensorFlow
  module Dispatch
    # Kernels that slide a window, and miscount its positions.
    module Guards
      LARGEST_PADDED_WINDOW = 2**30

      # With a stride, they find one position for a window that has none, and write it to an empty
      # buffer. The shape of the convolution's result is that of their last input.
      guard(/Conv2DBackpropFilter(V2)?|Conv3DBackprop(Input|Filter)(V2)?/) do |*, result|
        next if attr_of(:strides).all?(1)

        spatial = attr_of(:data_format).to_s.start_with?("NC") ? (2..) : (1..-2)
        sizes = result.shape&.slice(spatial)
        filled = Shapes.known?(sizes) ? sizes.none?(0) : op(:Shape, result)[spatial] > 0
        demand(filled, "the input is empty or smaller than the filter along a spatial axis")
      end

      # These divide by the filter's size. The convolution itself refuses an empty one.
      guard(/Conv3DBackpropInput(V2)?|Conv3DBackpropFilter/) do |_, filter|
        filled = Shapes.known?(filter.shape) ? filter.shape.none?(0) : op(:Size, filter) > 0
        demand(filled, "the filter is empty")
      end

      guard(/Conv3DBackpropFilterV2/) do |_, filter_sizes|
        sizes = known(filter_sizes)
        demand(sizes ? Array(sizes).none?(0) : filter_sizes > 0, "the filter is empty")
      end

      # They visit the padding too, and cannot be interrupted.
      guard(/(Max|Avg)Pool3D\w*/) do
        window = attr_of(:ksize)
        next if attr_of(:padding).to_s != "SAME" || window.reduce(1, :*) < LARGEST_PADDED_WINDOW

        invalid!("the window #{window} is too large")
      end
    end
  end
end
