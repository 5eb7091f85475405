# frozen_string_literal: true

require_relative "step"

module TensorFlow
  module Keras
    module Training
      # The training step of `jit_compile: :auto`: traced, and compiled by XLA only for a batch
      # shape with much work.
      #
      # TensorFlow never frees compiled code, which takes about 1.5 MB and 60 memory maps for each
      # model and shape.
      class AutoStep
        # Compiling takes about as long as these steps save.
        WORTHWHILE_STEPS = 1000
        MAX_PER_PROCESS = 16
        MAX_PER_MODEL = 2
        MAX_COUNTED_SHAPES = 64

        @granted = 0
        @lock = Concurrency::Lock.new

        # Whether the process can afford to compile once more.
        def self.grant? = @lock.synchronize { (@granted += 1) <= MAX_PER_PROCESS }

        def initialize(&body)
          @body = body
          @plain = Step.new(reduce_retracing: true, &body)
          @compiled = {}
          @steps_by_shape = Hash.new(0)
        end

        # Tells of the steps that are about to be taken on batches like this one, and of those
        # planned after them.
        def expect(batch, steps, later)
          key = shapes(batch)
          return if @compiled.key?(key) || @compiled.size >= MAX_PER_MODEL

          @steps_by_shape.shift if @steps_by_shape.size >= MAX_COUNTED_SHAPES
          return if (@steps_by_shape[key] += steps) + later < WORTHWHILE_STEPS

          @compiled[key] = Step.new(jit_compile: true, &@body) if AutoStep.grant?
        end

        def call(batch)
          compiled = @compiled[shapes(batch)] unless @compiled.empty?
          compiled ? call_compiled(compiled, batch) : @plain.call(batch)
        end

        private

        # A user's loss or metric may have an op that XLA lacks. Compiling fails before the step has
        # any effect, and an error that is not XLA's comes again.
        def call_compiled(step, batch)
          step.call(batch)
        rescue InvalidArgumentError, UnimplementedError
          @compiled[shapes(batch)] = nil
          @plain.call(batch)
        end

        def shapes(batch) = Dispatch::Structure.flatten(batch).map { |x| x && [x.dtype, x.shape] }
      end
    end
  end
end
