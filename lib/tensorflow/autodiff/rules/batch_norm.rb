# frozen_string_literal: true

module TensorFlow
  module Autodiff
    # The fused batch normalisation in models from Keras 2. Its rule is in plain ops, so that it has
    # higher derivatives too.
    module Rules
      helpers do
        private

        def batch_axes = [*0...attr(:data_format).size] - [attr(:data_format).index("C")]
        def mean_by_channel(x) = op(:Mean, x, batch_axes, keep_dims: true)
        def sum_by_channel(x) = op(:Sum, x, batch_axes)

        def along_channels(vector)
          Tf.reshape(vector, attr(:data_format).chars.map { |axis| axis == "C" ? -1 : 1 })
        end

        # x with mean 0 and variance 1, and what it was multiplied by for that.
        def standardised(x, mean, variance)
          training = attr(:is_training)
          centred = x - (training ? mean_by_channel(x) : along_channels(mean))
          variance = training ? mean_by_channel(centred * centred) : along_channels(variance)
          factor = Math.rsqrt(variance + attr(:epsilon))
          [centred * factor, factor]
        end
      end

      rule(:FusedBatchNorm, :FusedBatchNormV2, :FusedBatchNormV3, several: true) do |gs, *inputs|
        no_gradient!("the statistics") if gs.drop(1).any?
        x, scale, _offset, mean, variance = inputs
        g = cast_to(gs.first, scale.dtype)
        standard, factor = standardised(cast_to(x, scale.dtype), mean, variance)
        slope = along_channels(scale) * factor
        by_weights = [-> { sum_by_channel(g * standard) }, -> { sum_by_channel(g) }]

        if attr(:is_training)
          own_part = -> { g - mean_by_channel(g) - (standard * mean_by_channel(g * standard)) }
          [-> { cast_to(own_part.call * slope, x.dtype) }, *by_weights]
        else
          [-> { cast_to(g * slope, x.dtype) },
           *by_weights,
           -> { -sum_by_channel(g * slope) },
           -> { sum_by_channel(g * slope * standard * factor) / -2 }]
        end
      end
    end
  end
end
