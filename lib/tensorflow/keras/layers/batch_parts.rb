# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # Cuts a batch into parts that a trace computes side by side. One step of a recurrent kernel
      # is too small to share between threads, but its samples have nothing to do with each other.
      class BatchParts
        # With fewer, each part spends most of its time on reading the weights.
        LEAST_SAMPLES = 16
        # For a batch whose size the trace does not know.
        USUAL_BATCH = 32

        # `batch` is an Integer or a tensor.
        def initialize(batch)
          most = (batch.is_a?(Integer) ? batch : USUAL_BATCH) / LEAST_SAMPLES
          @count = side_by_side? ? most.clamp(1, Dispatch::Runtime.pool_size) : 1
          return if @count == 1

          @sizes = Array.new(@count) { |part| Backend.floor_div(batch + part, @count) }
        end

        # An Array with each part of `x`, which may be nil.
        def split(x, axis)
          return [x] * @count if @count == 1 || x.nil?

          Tf.split(x, @sizes.all?(Integer) ? @sizes : Tf.stack(@sizes), axis:, num: @count)
        end

        def join(parts, axis) = parts.one? ? parts.first : Tf.concat(parts, axis)

        private

        # Eager ops run one after another, and a GPU or a cluster shares out work in its own way.
        def side_by_side? = Dispatch::Scope.current.builder && Native.devices.one?
      end
      private_constant :BatchParts
    end
  end
end
