# frozen_string_literal: true

module TensorFlow
  module Autodiff
    # The rounding in models that train for quantisation. The gradient passes straight through it.
    module Rules
      rule(:FakeQuantWithMinMaxArgs) do |g, x|
        op(:FakeQuantWithMinMaxArgsGradient, g, x, attrs(:min, :max, :num_bits, :narrow_range))
      end

      %i[FakeQuantWithMinMaxVars FakeQuantWithMinMaxVarsPerChannel].each do |type|
        rule(type) do |g, *inputs|
          op(:"#{type}Gradient", g, *inputs, attrs(:num_bits, :narrow_range))
        end
      end

      rule(:QuantizeAndDequantizeV2, :QuantizeAndDequantizeV3) { |g| g }

      rule(:QuantizeAndDequantizeV4) do |g, *inputs|
        op(:QuantizeAndDequantizeV4Grad, g, *inputs, attrs(:axis))
      end
    end
  end
end
