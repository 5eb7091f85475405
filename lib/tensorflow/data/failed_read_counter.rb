# frozen_string_literal: true

module TensorFlow
  module Data
    # Tells whether any read of a cache's source has failed.
    #
    # A step that reads ahead, as `prefetch` does, goes on past an error. A cache before it then
    # ends without that element, and a pass that is left early never sees the error. So a variable
    # goes up by one before each read, and down again only when an element comes.
    class FailedReadCounter
      include Dispatch::Support
      extend Dispatch::Support

      HANDLE = TensorSpec.new([], :resource)
      # A tick is a number that is drawn before each read, only so that a function runs then.
      TICK = TensorSpec.new([], :int64)
      TICK_ATTRS = {output_types: [:int64], output_shapes: [[]]}.freeze
      # These functions are too small to be worth another thread.
      MAP_OPTIONS = {use_inter_op_parallelism: false, preserve_cardinality: true}.freeze

      BEFORE_READ = Function.new do |tick, count|
        Tf.assign_add_variable_op(count, tensor(1, :int64))
        tick
      end
      AFTER_READ = Function.new do |_tick, element, count|
        Tf.assign_add_variable_op(count, tensor(-1, :int64))
        element
      end

      def initialize
        @count = Dispatch::Scope.outside_any do
          Tf.device("/CPU:0") { Variable.new(0, dtype: :int64, trainable: false) }
        end
      end

      # A dataset of the same elements as `source`, whose reads are counted. A zip reads its inputs
      # in order, so the tick comes first.
      def wrap(source, attrs)
        types, shapes = attrs.values_at(:output_types, :output_shapes)
        element = shapes.zip(types).map { |shape, dtype| TensorSpec.new(shape, dtype) }
        ticks = map_with_count(endless_ticks, BEFORE_READ, [TICK], TICK_ATTRS)
        pairs = op(:ZipDataset, [ticks, source],
                   output_types: [:int64, *types], output_shapes: [[], *shapes])
        map_with_count(pairs, AFTER_READ, [TICK, element], attrs)
      end

      # The read that finds the end gives no element either, so a count of one is no failure.
      def failed? = Dispatch::Scope.eagerly { @count.value } > 1

      private

      def endless_ticks
        numbers = op(:RangeDataset, 0, 2**62, 1, TICK_ATTRS)
        op(:RepeatDataset, numbers, -1, TICK_ATTRS)
      end

      def map_with_count(dataset, function, specs, attrs)
        # The trace is kept for every later caller, so it must not take this one's device.
        f = Dispatch::Scope.outside_any { function.concrete_function(*specs, HANDLE) }
        op(:MapDataset, dataset, [@count.handle], f:, **MAP_OPTIONS, **attrs)
      end
    end
    private_constant :FailedReadCounter
  end
end
