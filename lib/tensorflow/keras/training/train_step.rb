# frozen_string_literal: true

require_relative "step"

module TensorFlow
  module Keras
    # A step that changes the weights. A save, which reads them as Exclusive work, comes before it or after it.
    class TrainStep < Step
      private

      def run(function, inputs)
        # A `trap` handler waits for the one native call anyway. What may never end has to stay interruptible.
        return super if Thread.list.size == 1 || function.endless?

        # Not under a lock of this thread's: a handler may wait for another thread that saves.
        device = Scope.current.device
        Exclusive.run { Scope.with(device:) { super } }
      end
    end
    private_constant :TrainStep
  end
end
