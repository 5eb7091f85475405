# frozen_string_literal: true

module TensorFlow
  module Keras
    module Architectures
      # What MobileNets and EfficientNets have in common.
      module MobileBlocks
        private

        # The nearest multiple of 8, or the next one if that would lose over a tenth.
        def round_width(width)
          nearest = [((width + 4) / 8).floor * 8, 8].max
          nearest < 0.9 * width ? nearest + 8 : nearest
        end

        # The factor on a MobileNet's widths.
        def alpha
          value = checked(:alpha, :number)
          value.positive? && value.finite? ? value.to_f : checks(:alpha).refuse(value, "above 0")
        end

        # The last layer is never made narrower.
        def last_width(width) = round_width(width * [alpha, 1].max)

        def conv(x, filters, name, size: 1, **options)
          Layers::Conv2D.new(filters, size, padding: :same, use_bias: false, name:, **options)
                        .call(x)
        end

        def depthwise(x, size, strides, name, pad_name: "#{name}_pad", **options)
          x = pad_for_halving(x, size, pad_name) if strides > 1
          padding = strides > 1 ? :valid : :same
          Layers::DepthwiseConv2D.new(size, strides:, padding:, use_bias: false, name:, **options)
                                 .call(x)
        end

        # As "same" padding would. Without a known height, both sizes count as even.
        def pad_for_halving(x, window, name)
          _, height, width = x.shape
          margins = [height, height && width].map do |size|
            [size&.odd? ? window / 2 : (window / 2) - 1, window / 2]
          end
          Layers::ZeroPadding2D.new(margins, name:).call(x)
        end

        def slow_norm(x, name) = Layers::BatchNormalization.new(momentum: 0.999, name:).call(x)
        def keeps_shape?(x, filters, strides) = strides == 1 && x.shape.last == filters
      end
    end
  end
end
