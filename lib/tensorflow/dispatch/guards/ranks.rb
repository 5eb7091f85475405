# frozen_string_literal: true

module TensorFlow
  module Dispatch
    # Kernels that read a dimension before they check the rank.
    module Guards
      lstm = {x: 2, cs_prev: 2, h_prev: 2, w: 2, wci: 1, wcf: 1, wco: 1, b: 1}
      lstm_results = {i: 2, cs: 2, f: 2, o: 2, ci: 2, co: 2}
      ranks(/LSTMBlockCell/, **lstm)
      ranks(/LSTMBlockCellGrad/, **lstm, **lstm_results, cs_grad: 2, h_grad: 2)
      ranks(/CombinedNonMaxSuppression/, boxes: 4, scores: 3)
      ranks(/FusedPadConv2D/, input: 4, paddings: 2, filter: 4)
      ranks(/CropAndResizeGradBoxes/, grads: 4, image: 4, boxes: 2, box_ind: 1)
      ranks(/CropAndResizeGradImage/, grads: 4, boxes: 2, box_ind: 1)
      ranks(/LRNGrad/, input_grads: 4, input_image: 4, output_image: 4)
      ranks(/QuantizedInstanceNorm/, x: 4)
      ranks(/RequantizePerChannel/,
            input: 4, input_min: 1, input_max: 1, output_min: 0, output_max: 0)
      ranks(/UnbatchGrad/, original_input: nil, batch_index: 2, grad: nil, id: 0)
      ranks(/TensorList(Get|Set)Item/, input_handle: 0, index: 0)
      ranks(/XlaDynamicSlice/, input: nil, start_indices: 1, size_indices: 1)

      guard(/ScatterNdNonAliasingAdd/) { |_, indices| refuse_scalar(indices, "indices") }
      guard(/Inplace(Update|Add|Sub)/) { |x| refuse_scalar(x, "x") }
      guard(/UnbatchGrad/) { |_, _, grad| refuse_scalar(grad, "grad") }

      guard(/Dequantize/) do |_, min_range, max_range|
        next if attr_of(:axis) == -1

        demand_rank(min_range, 1, "min_range")
        demand_rank(max_range, 1, "max_range")
      end

      guard(/ParseExample/) do |_, _, *rest|
        keys = rest.first(attr_of(:Nsparse) + attr_of(:Ndense))
        keys.each { |key| demand_rank(key, 0, "each key") }
      end

      guard(/WeightedFlatMapDataset/) do |*inputs|
        inputs.drop(attr_of(:N)).each { |weight| demand_rank(weight, 0, "each weight") }
      end

      guard(/SparseCrossHashed/) do |*, num_buckets, strong_hash, _|
        demand_rank(num_buckets, 0, "num_buckets")
        demand_rank(strong_hash, 0, "strong_hash")
      end

      # Before TensorFlow 2.22.
      ranks(/FakeQuantWithMinMaxVarsPerChannel/, inputs: nil, min: 1, max: 1)
      ranks(/FakeQuantWithMinMaxVarsPerChannelGradient/,
            gradients: nil, inputs: nil, min: 1, max: 1)
      guard(/FakeQuantWithMinMaxVarsPerChannel(Gradient)?/) { |x| refuse_scalar(x, "inputs") }

      # With oneDNN. The gradient ops of Conv3D without "V2" take other inputs.
      ranks(/Conv2D|DepthwiseConv2dNative/, input: 4, filter: 4)
      ranks(/(Conv2D|DepthwiseConv2dNative)BackpropInput(V2)?/,
            input_sizes: 1, filter: 4, out_backprop: 4)
      ranks(/(Conv2D|DepthwiseConv2dNative)BackpropFilter(V2)?/,
            input: 4, filter_sizes: 1, out_backprop: 4)
      ranks(/Conv3D/, input: 5, filter: 5)
      ranks(/Conv3DBackpropInputV2/, input_sizes: 1, filter: 5, out_backprop: 5)
      ranks(/Conv3DBackpropFilterV2/, input: 5, filter_sizes: 1, out_backprop: 5)
      ranks(/AvgPoolGrad/, orig_input_shape: 1, grad: 4)
      ranks(/AvgPool3DGrad/, orig_input_shape: 1, grad: 5)
    end
  end
end
