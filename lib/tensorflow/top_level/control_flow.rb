# frozen_string_literal: true

# Branches and loops. They run as plain Ruby, unless a graph is being built.
module TensorFlow
  class << self
    # Calls `true_fn` if the one bool in `pred` is true, or else `false_fn`, and returns the result.
    # Both lambdas are required, and take no arguments.
    #
    # Use it in a traced function or a graph, where Ruby's `if` cannot see a tensor's value. There
    # both lambdas are traced, so their results must have the same structure and dtypes, and the
    # choice is made on each run.
    #
    # @example
    #   halve_if_even = Tf.function { |n| Tf.cond((n % 2).eq(0), -> { n / 2 }, -> { n }) }
    #   halve_if_even.call(Tf.constant(6)) # => 3
    #   halve_if_even.call(Tf.constant(7)) # => 7
    def cond(pred, true_fn: nil, false_fn: nil)
      invalid!("cond needs two lambdas, true_fn and false_fn") unless callable?(true_fn, false_fn)

      pred = one_bool(pred)
      if pred.is_a?(SymbolicTensor)
        builder = Dispatch::Scope.current.builder or raise pred.out_of_scope_error
        builder.add_cond(pred, true_fn, false_fn)
      else
        holds = [pred.value].flatten.first
        holds ? true_fn.call : false_fn.call
      end
    end

    # Repeats `body` while `cond` holds, and returns the last values of the loop variables.
    #
    # `loop_vars` is an Array of their first values. Both lambdas get the current ones as arguments:
    # `cond` gives one bool, and `body` gives the next values, in the same structure and dtypes.
    # `maximum_iterations:` ends the loop after that many rounds.
    #
    # In a traced function or a graph, each lambda is traced once. The variables must keep their
    # shapes there, unless `shape_invariants:` has a shape for each, with nil for a dimension that
    # changes.
    #
    # @example
    #   more = ->(i, _sum) { i < 4 }
    #   step = ->(i, sum) { [i + 1, sum + i] }
    #   Tf.while_loop(more, step, [0, 0]) # => [4, 6]
    def while_loop(cond, body, loop_vars, shape_invariants: nil, maximum_iterations: nil)
      invalid!("while_loop needs two lambdas, cond and body") unless callable?(cond, body)

      Loading.load(:transforms)
      steps = Functions::LoopSteps.new(cond, body, loop_vars, maximum_iterations)
      builder = Dispatch::Scope.current.builder
      builder ? builder.add_loop(steps, shape_invariants) : steps.run
    end

    private

    def callable?(*objects) = objects.all? { |object| object.respond_to?(:call) }

    def one_bool(pred)
      pred = tensor(pred, :bool)
      return pred if pred.element_count.nil? || pred.element_count == 1

      invalid!("cond needs one bool, got shape #{pred.shape}")
    end
  end
end
