# frozen_string_literal: true

module TensorFlow
  module Autodiff
    # Convolutions and pools.
    module Rules
      CONVOLUTION = %i[strides padding data_format dilations].freeze
      POOL = %i[ksize strides padding data_format].freeze
      PADDED_CONVOLUTION = [*CONVOLUTION, :explicit_paddings].freeze

      # A convolution is linear in its input and in its filter, so it and its two gradient ops
      # differentiate one another.
      [
        [:Conv2D, :Conv2DBackpropInput, :Conv2DBackpropFilter, PADDED_CONVOLUTION],
        [:Conv3D, :Conv3DBackpropInputV2, :Conv3DBackpropFilterV2, CONVOLUTION],
        [:DepthwiseConv2dNative, :DepthwiseConv2dNativeBackpropInput,
         :DepthwiseConv2dNativeBackpropFilter, PADDED_CONVOLUTION]
      ].each do |forward, by_input, by_filter, names|
        rule(forward) do |g, x, filter|
          [-> { op(by_input, shape_of(x), filter, g, attrs(*names)) },
           -> { op(by_filter, x, shape_of(filter), g, attrs(*names)) }]
        end
        rule(by_input) do |g, _, filter, dy|
          [nil,
           -> { op(by_filter, g, shape_of(filter), dy, attrs(*names)) },
           -> { op(forward, g, filter, attrs(*names)) }]
        end
        rule(by_filter) do |g, x, _, dy|
          [-> { op(by_input, shape_of(x), g, dy, attrs(*names)) },
           nil,
           -> { op(forward, x, g, attrs(*names)) }]
        end
      end

      %w[AvgPool AvgPool3D].each do |pool|
        rule(pool.to_sym) { |g, x| op(:"#{pool}Grad", shape_of(x), g, attrs(*POOL)) }
        rule(:"#{pool}Grad") { |g| [nil, op(pool.to_sym, g, attrs(*POOL))] }
      end

      rule(:MaxPool) { |g, x| op(:MaxPoolGrad, x, out, g, attrs(*POOL, :explicit_paddings)) }
      rule(:MaxPool3D) { |g, x| op(:MaxPool3DGrad, x, out, g, attrs(*POOL)) }

      %w[MaxPool MaxPool3D].each do |pool|
        rule(:"#{pool}Grad") do |g, x, y|
          # The kernel would clear g's buffer to reuse it, unless something else still needs g.
          pooled = -> { op(:IdentityN, [op(:"#{pool}GradGrad", x, y, g, attrs(*POOL)), g]).first }
          [-> { Tf.zeros_like(x) }, -> { Tf.zeros_like(y) }, pooled]
        end
      end

      rule(:MaxPoolWithArgmax) do |g, x|
        settings = attrs(:ksize, :strides, :padding, :include_batch_in_index)
        op(:MaxPoolGradWithArgmax, x, g, outs.last, settings)
      end

      rule(:Dilation2D) do |g, x, filter|
        %i[Dilation2DBackpropInput Dilation2DBackpropFilter].map do |type|
          -> { op(type, x, filter, g, attrs(:strides, :rates, :padding)) }
        end
      end
    end
  end
end
