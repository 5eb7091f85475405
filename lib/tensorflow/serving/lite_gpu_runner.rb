# frozen_string_literal: true

require_relative "lite_gpu"

module TensorFlow
  module Serving
    # Stands in for a Native::LiteRunner, on the GPU. A compilation there serves one signature and
    # one set of input shapes, so this keeps the latest few. One thread at a time may use it.
    class LiteGpuRunner
      # Each has its own copy of the weights on the GPU.
      MAX_COMPILATIONS = 4

      def initialize(model, threads, precision)
        @model = model
        @threads = threads
        @half = precision == :half
        # By signature and shapes, with the latest used last.
        @runners = {}
      end

      # Compiles for the file's own shapes, so that a model that the GPU cannot run fails at load.
      def prepare(signature)
        resize(signature.index, signature.inputs.map(&:shape))
      rescue InvalidArgumentError
        # The file has 1 for each open dimension, which the model need not accept.
        raise if signature.inputs.all? { |slot| slot.shape == slot.shape_signature }
      end

      def resize(index, shapes) = with_runner(index, shapes) { _1.resize(index, shapes) }
      def run(index, tensors) = with_runner(index, tensors.map(&:shape)) { _1.run(index, tensors) }

      # It replaces its own spent runners.
      def spent? = false

      def close
        @runners.shift.last.close until @runners.empty?
      end

      private

      def with_runner(index, shapes)
        key = [index, *shapes.map(&:dup)]
        LiteGpu.in_turn do
          # If a Timeout threw a slow compilation away, the next call would time out too.
          yield Thread.handle_interrupt(Object => :never) { @runners[key] = take(key) }
        rescue Error
          @runners.delete(key)&.close
          raise
        end
      end

      def take(key)
        runner = @runners.delete(key)
        return runner if runner && !runner.spent?

        runner&.close
        @runners.shift.last.close if @runners.size >= MAX_COMPILATIONS
        index, *shapes = key
        Native::LiteRunner.on_gpu(@model, @threads, index, shapes, @half)
      end
    end
  end
end
