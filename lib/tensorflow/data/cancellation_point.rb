# frozen_string_literal: true

module TensorFlow
  module Data
    # A read notices that it was cancelled only when it calls a function. This adds such calls to
    # a dataset that may have none.
    module CancellationPoint
      extend Dispatch::Support

      # So many reads end soon enough by themselves, and the calls would slow them down.
      MAX_UNCHECKED_READS = 2**20
      # A call costs about as much as some dozens of reads.
      READS_PER_CALL = 256
      NUMBER = TensorSpec.new([], :int64)
      NUMBER_ATTRS = {output_types: [:int64], output_shapes: [[]]}.freeze
      NO_ELEMENTS = Function.new { |_number| op(:RangeDataset, 0, 0, 1, NUMBER_ATTRS) }

      class << self
        # A dataset of the same elements as `source`. It makes a call at its first read, and then
        # at intervals. The op reads a number before each element, to choose among its sources.
        def throughout(source, attrs)
          op(:DirectedInterleaveDataset, endless_zeros, [source], **attrs)
        end

        private

        def endless_zeros
          numbers = tensor([0] * READS_PER_CALL, :int64)
          zeros = op(:TensorSliceDataset, [numbers], NUMBER_ATTRS.slice(:output_shapes))
          round = op(:ConcatenateDataset, call_without_elements, zeros, NUMBER_ATTRS)
          op(:RepeatDataset, round, -1, NUMBER_ATTRS)
        end

        def call_without_elements
          once = op(:RangeDataset, 0, 1, 1, NUMBER_ATTRS)
          f = FileReaders.shared_trace(NO_ELEMENTS, NUMBER)
          op(:FlatMapDataset, once, [], f:, **NUMBER_ATTRS)
        end
      end
    end
    private_constant :CancellationPoint
  end
end
