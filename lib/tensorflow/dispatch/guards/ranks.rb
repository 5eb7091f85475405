# frozen_string_literal: true

module TensorFlow
  module Dispatch
    # Kernels that read a dimension before they check the rank.
    module Guards
      lstm = {x: 2, cs_prev: 2, h_prev: 2, w: 2, wci: 1, wcf: 1, wco: 1, b: 1}
      ranks(/LSTMBlockCell/, **lstm)
      ranks(/LSTMBlockCellGrad/, **lstm, i: 2, cs: 2, f: 2, o: 2, ci: 2, co: 2, cs_grad: 2, h_grad: 2)
      ranks(/CombinedNonMaxSuppression/, boxes: 4, scores: 3)
      ranks(/FusedPadConv2D/, input: 4, paddings: 2, filter: 4)
      ranks(/CropAndResizeGradBoxes/, grads: 4, image: 4, boxes: 2, box_ind: 1)
      ranks(/CropAndResizeGradImage/, grads: 4, boxes: 2, box_ind: 1)
      ranks(/LRNGrad/, input_grads: 4, input_image: 4, output_image: 4)
      ranks(/QuantizedInstanceNorm/, x: 4)
      ranks(/RequantizePerChannel/, input: 4, input_min: 1, input_max: 1, output_min: 0, output_max: 0)
      ranks(/UnbatchGrad/, original_input: nil, batch_index: 2, grad: nil, id: 0)
      ranks(/TensorList(Get|Set)Item/, input_handle: 0, index: 0)
      ranks(/XlaDynamicSlice/, input: nil, start_indices: 1, size_indices: 1)
      guard(/ScatterNdNonAliasingAdd/) { |_, indices| demand(rank(indices) > 0, "indices must have rank 1 or more") }

      guard(/Inplace(Update|Add|Sub)/) { |x| demand(rank(x) > 0, "x must have rank 1 or more") }

      guard(/UnbatchGrad/) { |_, _, grad| demand(rank(grad) > 0, "grad must have rank 1 or more") }

      guard(/Dequantize/) do |_, min_range, max_range|
        {min_range:, max_range:}.each { |name, x| demand_rank(x, 1, name) } unless attr(:axis) == -1
      end

      guard(/ParseExample/) do |_, _, *rest|
        rest.first(@call[:Nsparse] + @call[:Ndense]).each { |key| demand_rank(key, 0, "each key") }
      end

      guard(/WeightedFlatMapDataset/) { |*inputs| inputs.drop(@call[:N]).each { demand_rank(_1, 0, "each weight") } }

      guard(/SparseCrossHashed/) do |*, num_buckets, strong_hash, _|
        {num_buckets:, strong_hash:}.each { |name, x| demand_rank(x, 0, name) }
      end

      # Before TensorFlow 2.22.
      ranks(/FakeQuantWithMinMaxVarsPerChannel/, inputs: nil, min: 1, max: 1)
      ranks(/FakeQuantWithMinMaxVarsPerChannelGradient/, gradients: nil, inputs: nil, min: 1, max: 1)
      guard(/FakeQuantWithMinMaxVarsPerChannel(Gradient)?/) { |x| demand(rank(x) > 0, "inputs must have rank 1 or more") }

      # With oneDNN.
      {4 => /Conv2D|DepthwiseConv2dNative/, 5 => /Conv3D/}.each do |rank, convolution|
        ranks(convolution, input: rank, filter: rank)
        ranks(/#{convolution}BackpropInput(V2)?(?<!3DBackpropInput)/, input_sizes: 1, filter: rank, out_backprop: rank)
        ranks(/#{convolution}BackpropFilter(V2)?(?<!3DBackpropFilter)/, input: rank, filter_sizes: 1, out_backprop: rank)
      end
      ranks(/AvgPoolGrad/, orig_input_shape: 1, grad: 4)
      ranks(/AvgPool3DGrad/, orig_input_shape: 1, grad: 5)
    end
  end
end
