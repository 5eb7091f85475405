# frozen_string_literal: true

# The functions that work only while a graph is being built.
module TensorFlow
  class << self
    # An input of a graph, which gets its value from the `feed:` of `Session#run`. Outside
    # `Graph#as_default` it raises FailedPreconditionError.
    #
    # A nil in `shape:` lets that dimension have any size. With no shape, any rank fits too.
    #
    # @example
    #   graph = Tf::Graph.new
    #   x = graph.as_default { Tf.placeholder(:float, shape: [nil]) }
    #   total = graph.as_default { x.sum }
    #   Tf::Session.new(graph).run(total, feed: {x => [1, 2]}) # => 3.0
    def placeholder(dtype, shape: nil, name: nil)
      builder = Dispatch::Scope.current.builder
      return builder.placeholder(dtype, shape, name) if builder&.for_session?

      raise FailedPreconditionError, "a placeholder belongs inside Graph#as_default"
    end

    # An Array with the gradient of the sum of `ys` for each of `xs`. Each of the two is a tensor or
    # a list. It works in a graph or a traced function; eagerly, use a GradientTape.
    #
    # `grad_ys:` weights the elements of `ys`, and the tensors in `stop_gradients:` count as
    # constants. An x that has no effect gets nil, or zeros with `unconnected_gradients: :zero`.
    #
    # @example
    #   slope = Tf.function { |x| Tf.gradients(x * x, x) }
    #   slope.call(Tf.constant(3.0)) # => [6.0]
    def gradients(ys, xs, grad_ys: nil, stop_gradients: nil, unconnected_gradients: :none)
      builder = Dispatch::Scope.current.builder
      unless builder
        raise FailedPreconditionError,
              "Tf.gradients works in Graph#as_default or Tf.function; eagerly, use a GradientTape"
      end

      targets, seeds, stops = [ys, grad_ys, stop_gradients].map do |items|
        Dispatch::Structure.flatten(items) unless items.nil?
      end
      sources = Dispatch::Composites.flatten(xs) unless xs.nil?
      builder.gradients(targets, sources, seeds, unconnected_gradients, stops: stops || [])
    end
  end
end
