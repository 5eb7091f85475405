# frozen_string_literal: true

# The functions that work only while a graph is being built.
module TensorFlow
  class << self
    # A graph's input, given a value by Session#run.
    def placeholder(dtype, shape: nil, name: nil)
      builder = Dispatch::Scope.current.builder
      unless builder&.deferred?
        raise FailedPreconditionError, "a placeholder belongs inside Graph#as_default"
      end

      builder.placeholder(dtype, shape, name)
    end

    # In a graph or a traced function, the gradient of the sum of `ys` for each of `xs`, as an Array.
    def gradients(ys, xs, grad_ys: nil, stop_gradients: nil, unconnected_gradients: :none)
      builder = Dispatch::Scope.current.builder
      unless builder
        raise FailedPreconditionError,
              "Tf.gradients works in Graph#as_default or Tf.function; eagerly, use a GradientTape"
      end

      targets, sources, seeds, stops = [ys, xs, grad_ys, stop_gradients].map do |items|
        Dispatch::Structure.flatten(items) unless items.nil?
      end
      builder.gradients(targets, sources, seeds, unconnected_gradients, stops: stops || [])
    end
  end
end
