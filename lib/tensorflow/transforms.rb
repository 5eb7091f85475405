# frozen_string_literal: true

# Gradients, traced functions, control flow and graphs. The classes behind them load at first use.
module TensorFlow
  class << self
    def function(jit_compile: false, input_signature: nil, reduce_retracing: false, &block)
      Tf::Function.new(jit_compile:, input_signature:, reduce_retracing:, &block)
    end

    # Returns a lambda. The block returns its result and a lambda from that result's gradient to its arguments'.
    def custom_gradient(&body)
      raise ArgumentError, "Tf.custom_gradient needs a block" unless body

      Loading.load(:transforms)
      ->(*arguments, **keywords) { CustomGradient.new(arguments).call(keywords, body) }
    end
  end

  functions do
    class << self
      # A graph's input, given a value by Session#run.
      def placeholder(dtype, shape: nil, name: nil)
        builder = Scope.current.builder
        raise FailedPreconditionError, "a placeholder belongs inside Graph#as_default" unless builder&.deferred?

        builder.placeholder(dtype, shape, name)
      end

      # In a graph or a traced function, the gradient of the sum of `ys` for each of `xs`, as an Array.
      def gradients(ys, xs, grad_ys: nil, stop_gradients: nil, unconnected_gradients: :none)
        builder = Scope.current.builder or
          raise FailedPreconditionError,
                "Tf.gradients works in Graph#as_default or Tf.function; eagerly, use a GradientTape"
        Loading.load(:transforms)
        ys, xs, grad_ys, stops = [ys, xs, grad_ys, stop_gradients].map { |items| Nest.flatten(items) unless items.nil? }
        ys&.grep(SymbolicTensor) { |y| raise y.out_of_scope_error unless builder.sees?(y) }
        Backprop.between(builder.operations, ys, xs, grad_ys, unconnected_gradients, stops: stops || [])
      end

      # Calls one of two lambdas. In a trace both are traced, and the choice is made as it runs.
      def cond(pred, true_fn: nil, false_fn: nil)
        branches = [true_fn, false_fn]
        invalid!("cond needs two lambdas, true_fn and false_fn") unless branches.all? { _1.respond_to?(:call) }
        pred = tensor(pred, :bool)
        invalid!("cond needs one bool, got shape #{pred.shape}") unless [nil, 1].include?(pred.element_count)
        return [pred.value].flatten.first ? true_fn.call : false_fn.call unless pred.is_a?(SymbolicTensor)

        traced_cond(pred, branches)
      end

      # Repeats `body` on the loop variables while `cond` holds, and returns their last values.
      def while_loop(cond, body, loop_vars, shape_invariants: nil, maximum_iterations: nil)
        invalid!("while_loop needs two lambdas, cond and body") unless [cond, body].all? { _1.respond_to?(:call) }
        Loading.load(:transforms)
        repetition = Loop.new(cond, body, loop_vars, maximum_iterations)
        Scope.current.builder ? repetition.add(shape_invariants) : repetition.run
      end

      private

      def traced_cond(pred, branches)
        Loading.load(:transforms)
        traces = branches.map { |branch| Trace.new { branch.call } }
        node = Conditional.new(traces).add(reshape(pred, []))
        traces.first.pack(node.outputs) || (node if Scope.current.builder.deferred?)
      end
    end
  end
end
