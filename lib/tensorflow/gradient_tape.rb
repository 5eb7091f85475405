# frozen_string_literal: true

require_relative "autodiff/backprop"
require_relative "autodiff/jacobian"
require_relative "autodiff/recording"

module TensorFlow
  # Records ops so that their results can be differentiated.
  #
  # @example
  #   w = Tf::Variable.new(3.0)
  #   tape = Tf::GradientTape.new
  #   loss = tape.record { w * w }
  #   tape.gradient(loss, w) # => 6.0
  class GradientTape
    # A persistent tape can be asked for gradients more than once. Without
    # `watch_accessed_variables:`, it follows only what is given to `watch`.
    def initialize(persistent: false, watch_accessed_variables: true)
      @persistent = persistent
      @recording = Autodiff::Recording.new(watch_accessed_variables)
      @spent = false
    end

    # Runs the block with this tape recording on the current fiber, and returns the block's value.
    def record
      refuse_if_spent
      Dispatch::Scope.with(tapes: Dispatch::Scope.current.tapes | [@recording]) { yield self }
    end

    # Runs the block without recording it on this tape, and returns the block's value.
    def stop_recording(&)
      Dispatch::Scope.with(tapes: Dispatch::Scope.current.tapes - [@recording], &)
    end

    # Follows these tensors and variables, which may be in Arrays, Hashes and Structs. Trainable
    # variables are followed without it.
    #
    # @example
    #   x = Tf.constant(2.0)
    #   tape = Tf::GradientTape.new
    #   tape.watch(x)
    #   tape.gradient(tape.record { x**3 }, x) # => 12.0
    def watch(values)
      Dispatch::Structure.flatten(values).each { |value| @recording.watch(value) }
      nil
    end

    # The variables that it follows, in the order of their first use.
    def watched_variables = @recording.variables

    # The gradient of the target's sum for each source, in the sources' structure.
    #
    # A source that has no effect gets nil, or zeros with `unconnected_gradients: :zero`.
    # `output_gradients:` weights the elements of the target.
    def gradient(target, sources, output_gradients: nil, unconnected_gradients: :none)
      differentiate(sources) do |backprop|
        backprop.from_targets(target, output_gradients, unconnected_gradients)
      end
    end

    # The gradient of each element of the target, for each source. A result has the target's axes
    # and then the source's. It takes one backward pass for each element.
    #
    # @example
    #   x = Tf::Variable.new([2.0, 3.0])
    #   tape = Tf::GradientTape.new
    #   tape.jacobian(tape.record { x * x[0] }, x) # => [[4.0, 0.0], [3.0, 2.0]]
    def jacobian(target, sources, unconnected_gradients: :none)
      if Dispatch::Composites.any?(sources)
        raise InvalidArgumentError, "jacobian takes dense sources; pass the values of this one"
      end

      differentiate(sources) do |backprop|
        Autodiff::Jacobian.new(backprop, target, unconnected_gradients).full
      end
    end

    # As `jacobian`, for each sample of a batch by itself: a target `[batch, m]` and a source
    # `[batch, n]` give `[batch, m, n]`. The result is right only if no sample affects another.
    #
    # @example
    #   x = Tf::Variable.new([[2.0], [5.0]])
    #   tape = Tf::GradientTape.new
    #   tape.batch_jacobian(tape.record { x * x }, x) # => [[[4.0]], [[10.0]]]
    def batch_jacobian(target, source, unconnected_gradients: :none)
      if Dispatch::Structure.container?(source)
        raise InvalidArgumentError, "batch_jacobian takes one source, got #{source.class}"
      end

      differentiate(source) do |backprop|
        Autodiff::Jacobian.new(backprop, target, unconnected_gradients).by_sample
      end
    end

    # Forgets all that was recorded and watched.
    def reset
      @recording.clear
      @spent = false
      nil
    end

    # How many ops it holds.
    def inspect
      "#<#{self.class} #{@recording.operations.size} ops#{" persistent" if @persistent}>"
    end

    private

    # The block gets a Backprop, and returns something for each source.
    def differentiate(sources, &)
      refuse_if_spent
      leaves = Dispatch::Structure.flatten(sources)
      unfit = leaves.find { |leaf| without_gradient?(leaf) }
      # Every composite has integers among its components.
      if unfit && Dispatch::Composites.any?(sources)
        return Dispatch::Composites.differentiate(sources) { |dense| differentiate(dense, &) }
      end

      warn_of_integers(unfit, caller_locations(2, 1)&.first) if unfit
      Dispatch::Structure.pack(sources, backpropagate(leaves, &))
    end

    # A persistent tape records this too, for higher derivatives.
    def backpropagate(sources)
      backprop = Autodiff::Backprop.new(@recording.operations, sources.map { node_for(_1) })
      return yield backprop if @persistent

      gradients = stop_recording { yield backprop }
      @spent = true
      @recording.operations.clear
      gradients
    end

    # An unwatched source may have met a recorded op by chance, and would get part of a gradient.
    # A new tensor in its place gets none.
    def node_for(source)
      node = Autodiff::Backprop.node_for(source)
      @recording.tracks?(node) ? node : stop_recording { Tf.zeros_like(source) }
    end

    def warn_of_integers(source, location)
      what = source.is_a?(Variable) ? "the variable #{source.name.inspect}" : "a tensor"
      hint = " (Tf.zeros and Tf.ones are int32 by default)" if source.dtype == :int32
      advice = "#{what} gets no gradient, since it is #{source.dtype}; make it with dtype: :float"
      Dispatch::CallSite.warn_once(location, "#{advice}#{hint}")
    end

    def without_gradient?(source)
      (source in Tensor | Variable) && !Dispatch::Support::DIFFERENTIABLE.key?(source.dtype)
    end

    def refuse_if_spent
      return unless @spent

      raise FailedPreconditionError,
            "this tape has given its gradient; use persistent: true to ask again"
    end
  end
end
