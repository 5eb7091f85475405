# frozen_string_literal: true

module TensorFlow
  module Keras
    # What the layers within one outermost call share. It lives in fiber-local storage.
    class CallContext
      KEY = :tensorflow_keras_call

      class << self
        # nil outside any call. A trap handler does not join the call that it has interrupted.
        def current
          context = Thread.current[KEY]
          context if context && (context.made_in_trap? || !Concurrency::Trap.running?)
        end

        # Yields a new context. With `updates`, layers leave their changes of state in that Array,
        # as lambdas, and do not make them.
        def open(updates = nil)
          context = new(updates)
          Concurrency::FiberLocal.with(KEY, context) { yield context }
        end

        # Runs the block as if no call were running, so a layer that it calls is the outermost.
        def outside(&) = Concurrency::FiberLocal.with(KEY, nil, &)
      end

      # Whether the running layer is training, and that layer.
      attr_reader :training, :layer
      # Pairs of what `add_loss` has added and its layer, and the layers that have run.
      attr_reader :added_losses, :called

      # How many masks its layers have put on tensors.
      attr_reader :masks_made

      def initialize(updates)
        @updates = updates
        @training = false
        @added_losses = []
        @called = []
        @masks_made = 0
        @made_in_trap = Concurrency::Trap.running?
      end

      def made_in_trap? = @made_in_trap
      def losses = @added_losses.map(&:first)
      def count_mask = @masks_made += 1

      # Marks the call as one that only finds shapes and builds layers.
      def dry_run! = @dry_run = true
      def dry_run? = @dry_run

      # Whether the call is a worker's, which sees only its share of the batch.
      def distributed? = !@updates.nil?

      # Runs the block as the layer's call. With `training` nil, the layer does as its caller does.
      def enter(layer, training)
        outer = [@training, @layer]
        begin
          @training = training unless training.nil?
          @layer = layer
          @called << layer
          yield @training
        ensure
          @training, @layer = outer
        end
      end

      # Changes a layer's state now, or leaves that to whoever opened the context.
      def update(&change) = @updates ? @updates << change : yield
    end
    private_constant :CallContext
  end
end
