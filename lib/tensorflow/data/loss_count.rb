# frozen_string_literal: true

module TensorFlow
  module Data
    # Counts the reads of a cache's source that gave no element.
    #
    # A step that reads ahead, as `prefetch` does, goes on past an error. The cache before it then ends without that
    # element, and a pass that is left early never hears of it.
    class LossCount
      include Dispatch::Support
      extend Dispatch::Support

      HANDLE = TensorSpec.new([], :resource)
      TICK = TensorSpec.new([], :int64)
      TICKS = {output_types: [:int64], output_shapes: [[]]}.freeze
      # These functions are too small to be worth another thread.
      OPTIONS = {use_inter_op_parallelism: false, preserve_cardinality: true}.freeze

      BEFORE_READ = Function.new do |tick, count|
        Tf.assign_add_variable_op(count, tensor(1, :int64))
        tick
      end
      AFTER_READ = Function.new do |_tick, element, count|
        Tf.assign_add_variable_op(count, tensor(-1, :int64))
        element
      end

      def initialize
        @count = Dispatch::Scope.with(builder: nil, tapes: [], device: nil) do
          Tf.device("/CPU:0") { Variable.new(0, dtype: :int64, trainable: false) }
        end
      end

      # The same elements as `source`, counted.
      def watch(source, attrs)
        types, shapes = attrs.values_at(:output_types, :output_shapes)
        element = shapes.zip(types).map { |shape, dtype| TensorSpec.new(shape, dtype) }
        endless = op(:RepeatDataset, op(:RangeDataset, 0, 2**62, 1, TICKS), -1, TICKS)
        ticks = counting(endless, BEFORE_READ, [TICK], TICKS)
        pairs = op(:ZipDataset, [ticks, source], output_types: [:int64, *types], output_shapes: [[], *shapes])
        counting(pairs, AFTER_READ, [TICK, element], attrs)
      end

      # The read that finds the end gives no element either.
      def any? = Dispatch::Scope.eagerly { @count.value } > 1

      private

      def counting(dataset, function, specs, attrs)
        # The trace is kept for every later caller, so it must not take this one's device.
        f = Dispatch::Scope.with(builder: nil, tapes: [], device: nil) { function.concrete_function(*specs, HANDLE) }
        op(:MapDataset, dataset, [@count.handle], f:, **OPTIONS, **attrs)
      end
    end
    private_constant :LossCount
  end
end
