# frozen_string_literal: true

module TensorFlow
  module Train
    # Plain gradient descent.
    class GradientDescentOptimizer
      include Dispatch::Support

      # A number, or a tensor such as a placeholder.
      attr_reader :learning_rate

      def initialize(learning_rate)
        ranked(learning_rate, 0, "learning_rate") unless learning_rate.is_a?(Variable)
        @learning_rate = learning_rate
      end

      # In a graph, returns the node that takes one step. Eagerly, pass a lambda that computes the loss.
      def minimize(loss, global_step: nil, var_list: nil, name: nil)
        apply_gradients(compute_gradients(loss, var_list:), global_step:, name:)
      end

      # [gradient, variable] pairs, by default for every trainable variable.
      def compute_gradients(loss, var_list: nil)
        unless loss.respond_to?(:call)
          variables = var_list || Dispatch::Scope.current.builder&.variables&.select(&:trainable?) || []
          return Tf.gradients(loss, variables).zip(variables)
        end
        tape = GradientTape.new
        value = tape.record { tape.watch(var_list || []).then { loss.call } }
        variables = var_list || tape.watched_variables
        tape.gradient(value, variables).zip(variables)
      end

      def apply_gradients(grads_and_vars, global_step: nil, name: nil)
        pairs = grads_and_vars.select(&:first)
        invalid!("the loss depends on no trainable variable, so there is nothing to minimise") if pairs.empty?
        steps = pairs.map do |gradient, variable|
          Tf.assign_sub_variable_op(variable, gradient * as_dtype(@learning_rate, variable.dtype))
        end
        steps << Tf.assign_add_variable_op(global_step, 1) if global_step
        Dispatch::Scope.current.dispatch(bind_op(:NoOp), Operation.hints(name: name || "GradientDescent", after: steps.compact))
      end
    end
  end
end
