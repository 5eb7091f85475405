# frozen_string_literal: true

require_relative "autodiff/backprop"

module TensorFlow
  # Records ops so that their results can be differentiated.
  #
  #   tape = Tf::GradientTape.new
  #   loss = tape.record { tape.watch(x); Tf.reduce_sum(x * w) }
  #   tape.gradient(loss, [x, w])
  class GradientTape
    # The tape as a scope sees it.
    class Recording
      attr_reader :operations

      def initialize(watch_accessed_variables)
        @watch_accessed_variables = watch_accessed_variables
        clear
      end

      def clear
        @operations = []
        @tracked = {}.compare_by_identity
        @variables = {}.compare_by_identity
      end

      def variables = @variables.values

      def watch(value)
        node = Autodiff::Backprop.node_for(value)
        @variables[node] = value if value.is_a?(Variable)
        @tracked[node] = true
      end

      def use_variable(variable, handle)
        return unless @watch_accessed_variables && variable.trainable? && Dispatch::Support::DIFFERENTIABLE.key?(variable.dtype)

        @variables[handle] = variable
        @tracked[handle] = true
      end

      def record(operation)
        return unless operation.inputs.any? { |input| @tracked.key?(input) }

        @operations << operation
        operation.outputs.each { |output| @tracked[output] = true if Dispatch::Support::DIFFERENTIABLE.key?(output.dtype) }
      end

      def watching?(value) = @tracked.key?(Autodiff::Backprop.node_for(value))
    end
    private_constant :Recording

    # A persistent tape can be asked for gradients more than once.
    def initialize(persistent: false, watch_accessed_variables: true)
      @persistent = persistent
      @recording = Recording.new(watch_accessed_variables)
      @spent = false
    end

    # Runs the block with this tape recording on the current fiber, and returns the block's value.
    def record
      refuse_if_spent
      Dispatch::Scope.with(tapes: Dispatch::Scope.current.tapes | [@recording]) { yield self }
    end

    def stop_recording(&) = Dispatch::Scope.with(tapes: Dispatch::Scope.current.tapes - [@recording], &)

    # Takes tensors and variables, also in Arrays and Hashes. Trainable variables are watched without it.
    def watch(values)
      Dispatch::Structure.map(values) { |value| @recording.watch(value) }
      nil
    end

    def watched_variables = @recording.variables

    # The gradient of the targets' sum for each source, in the sources' structure; nil where one has no effect.
    def gradient(target, sources, output_gradients: nil, unconnected_gradients: :none)
      refuse_if_spent
      unfit = Dispatch::Structure.flatten(sources).find { |source| without_gradient?(source) }
      Dispatch::CallSite.warn_once(caller_locations(1, 1)&.first, no_gradient_advice(unfit)) if unfit
      compute = lambda do
        Autodiff::Backprop.between(@recording.operations, target, watched(sources), output_gradients, unconnected_gradients)
      end
      return compute.call if @persistent

      stop_recording(&compute).tap do
        @spent = true
        @recording.operations.clear
      end
    end

    # Forgets all that was recorded and watched.
    def reset
      @recording.clear
      @spent = false
      nil
    end

    def inspect = "#<#{self.class} #{@recording.operations.size} ops#{" persistent" if @persistent}>"

    private

    def without_gradient?(source)
      (source.is_a?(Tensor) || source.is_a?(Variable)) && !Dispatch::Support::DIFFERENTIABLE.key?(source.dtype)
    end

    def no_gradient_advice(source)
      what = source.is_a?(Variable) ? "the variable #{source.name.inspect}" : "a tensor"
      hint = " (Tf.zeros and Tf.ones are int32 by default)" if source.dtype == :int32
      "#{what} gets no gradient, since it is #{source.dtype}; make it with dtype: :float#{hint}"
    end

    # An unwatched source may have met a recorded op by chance; a fresh stand-in keeps that partial gradient out.
    def watched(sources)
      Dispatch::Structure.map(sources) { |source| @recording.watching?(source) ? source : stop_recording { Tf.zeros_like(source) } }
    end

    def refuse_if_spent
      raise FailedPreconditionError, "this tape has given its gradient; use persistent: true to ask again" if @spent
    end
  end
end
