# frozen_string_literal: true

require_relative "difference"

module TensorFlow
  module Serving
    # A converted signature in the place of the original, which still takes each call that Lite
    # might get wrong.
    #
    # Lite checks few shapes, and may answer where TensorFlow raises. So the first call with each
    # set of shapes runs on both, and Lite gets those shapes only once the two have agreed.
    class StandIn
      MAX_KNOWN_SHAPES = 4096

      # `lite` is a LiteEngine with that one signature. `rounded` is as for Difference.
      # With `any_shape`, one agreement stands for all shapes.
      def initialize(lite, original, signature, rounded:, any_shape: false)
        @lite = lite
        @original = original
        @signature = signature
        @rounded = rounded
        @any_shape = any_shape
        @known_shapes = {}
      end

      def run(given)
        inputs = checked(given)
        return on_tensorflow(inputs) unless inputs.values.all? { |tensor| suits_lite?(tensor) }

        shapes = @any_shape ? :any : inputs.values.map(&:shape)
        return run_both(inputs, shapes) unless @known_shapes.key?(shapes)

        try_lite(inputs) || on_tensorflow(inputs)
      end

      # For the GPU, which must never hand its work to the CPU unasked.
      def run_alone(given) = on_lite(checked(given))

      def close = @lite.close

      private

      def checked(given) = @signature.inputs.keys.zip(@signature.convert(given)).to_h
      def on_tensorflow(inputs) = @original.run(@signature, inputs)

      def on_lite(inputs)
        outputs = @lite.run(@lite.signatures.first, inputs)
        @signature.label(outputs.fetch_values(*@signature.outputs.keys))
      end

      # Lite takes nothing empty, and its activations turn NaN into an ordinary number.
      def suits_lite?(tensor) = tensor.element_count.positive? && Native.finite?(tensor)

      # nil if Lite refuses or overflows. The original then gives its own answer, or its own error.
      def try_lite(inputs)
        outputs = on_lite(inputs)
        outputs if outputs.each_value.all? { |tensor| Native.finite?(tensor) }
      rescue InvalidArgumentError
        nil
      end

      def run_both(inputs, shapes)
        expected = on_tensorflow(inputs)
        outputs = try_lite(inputs)
        return expected if outputs.nil? || Difference.between(outputs, expected, rounded: @rounded)

        @known_shapes.clear if @known_shapes.size >= MAX_KNOWN_SHAPES
        @known_shapes[shapes] = true
        outputs
      end
    end
  end
end
