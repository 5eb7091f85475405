# frozen_string_literal: true

# Branches and loops. They run as plain Ruby, unless a graph is being built.
module TensorFlow
  class << self
    # Calls one of two lambdas. In a trace both are traced, and the choice is made as it runs.
    def cond(pred, true_fn: nil, false_fn: nil)
      unless true_fn.respond_to?(:call) && false_fn.respond_to?(:call)
        invalid!("cond needs two lambdas, true_fn and false_fn")
      end
      pred = tensor(pred, :bool)
      unless pred.element_count.nil? || pred.element_count == 1
        invalid!("cond needs one bool, got shape #{pred.shape}")
      end

      if pred.is_a?(SymbolicTensor)
        builder = Dispatch::Scope.current.builder or raise pred.out_of_scope_error
        builder.add_cond(pred, true_fn, false_fn)
      else
        [pred.value].flatten.first ? true_fn.call : false_fn.call
      end
    end

    # Repeats `body` on the loop variables while `cond` holds, and returns their last values.
    def while_loop(cond, body, loop_vars, shape_invariants: nil, maximum_iterations: nil)
      unless cond.respond_to?(:call) && body.respond_to?(:call)
        invalid!("while_loop needs two lambdas, cond and body")
      end

      steps = Functions::LoopSteps.new(cond, body, loop_vars, maximum_iterations)
      builder = Dispatch::Scope.current.builder
      builder ? builder.add_loop(steps, shape_invariants) : steps.run
    end
  end
end
