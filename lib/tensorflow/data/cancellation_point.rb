# frozen_string_literal: true

module TensorFlow
  module Data
    # A read notices that it was cancelled only when it calls a function. This adds such a call to
    # a dataset that may have none.
    module CancellationPoint
      extend Dispatch::Support

      NUMBER = TensorSpec.new([], :int64)
      NUMBER_ATTRS = {output_types: [:int64], output_shapes: [[]]}.freeze
      NO_ELEMENTS = Function.new { |_number| op(:RangeDataset, 0, 0, 1, NUMBER_ATTRS) }

      # A dataset of the same elements as `source`, which makes the call at its end.
      def self.after(source, attrs)
        once = op(:RangeDataset, 0, 1, 1, NUMBER_ATTRS)
        f = FileReaders.shared_trace(NO_ELEMENTS, NUMBER)
        nothing = op(:FlatMapDataset, once, [], f:, **attrs)
        op(:ConcatenateDataset, source, nothing, attrs)
      end
    end
    private_constant :CancellationPoint
  end
end
