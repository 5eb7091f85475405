# frozen_string_literal: true

module TensorFlow
  module Keras
    module Training
      # What the calls that a program makes within one step have given to `add_loss`. Those may be
      # tensors of a trace, so no layer keeps them.
      class StepLosses
        KEY = :tensorflow_keras_step_losses

        # nil outside any step. A trap handler does not join the step that it has interrupted.
        def self.current
          losses = Thread.current[KEY]
          losses if losses && (losses.made_in_trap? || !Concurrency::Trap.running?)
        end

        # The block is the step, or the part of it that a program has written.
        def self.collect(&) = Concurrency::FiberLocal.with(KEY, new, &)

        def initialize
          @added = [] # A loss, the layer that added it, and the outermost layer of that call.
          @made_in_trap = Concurrency::Trap.running?
        end

        def made_in_trap? = @made_in_trap

        # Takes the CallContext of an outermost call. As in Keras, that replaces what the layer and
        # those within it had added before.
        def record(layer, context)
          @added = partition(layer).last
          context.added_losses.each { |loss, source| @added << [loss, source, layer] }
        end

        def of(layer) = partition(layer).first.map(&:first)

        private

        # Those that come from within the layer, and the others.
        def partition(layer)
          within = State.of(layer).all_layers
          @added.partition { |_, *layers| layers.intersect?(within) }
        end
      end
    end
  end
end
