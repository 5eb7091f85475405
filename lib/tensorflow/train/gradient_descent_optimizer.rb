# frozen_string_literal: true

require_relative "../autodiff/row_gradient"

module TensorFlow
  module Train
    # Plain gradient descent, in the style of TensorFlow 1. In a Graph, a step is a node to run;
    # elsewhere it is taken at once.
    #
    # @example
    #   x = Tf::Variable.new(1.0)
    #   Tf::Train::GradientDescentOptimizer.new(0.25).minimize(-> { x * x })
    #   x.value # => 0.5
    class GradientDescentOptimizer
      include Dispatch::Support

      # One step for one variable. It is no method, since a subclass may own any name.
      module Descent
        extend Dispatch::Support

        def self.step(gradient, variable, learning_rate)
          rate = as_dtype(learning_rate, variable.dtype)
          if rate.shape.nil? || rate.shape.empty?
            gradient, variable = Autodiff::RowGradient.narrow(gradient, variable, linear: true)
          end
          return variable.assign_sub(gradient * rate) if variable.is_a?(Autodiff::VariableRows)

          Tf.assign_sub_variable_op(variable, gradient * rate)
        end
      end
      private_constant :Descent

      # A number, or a tensor such as a placeholder.
      attr_reader :learning_rate

      # The rate is a number or a scalar tensor.
      def initialize(learning_rate)
        ranked(learning_rate, 0, "learning_rate") unless learning_rate.is_a?(Variable)
        @learning_rate = learning_rate
      end

      # In a graph, returns the node that takes one step. Eagerly, pass a lambda that computes the
      # loss. Each step adds 1 to the variable `global_step:`.
      def minimize(loss, global_step: nil, var_list: nil, name: nil)
        pairs = compute_gradients(loss, var_list:)
        pairs.each { |gradient, _| Autodiff::RowGradient.never_fed!(gradient) }
        apply_gradients(pairs, global_step:, name:)
      end

      # Gives [gradient, variable] pairs, by default for every trainable variable.
      def compute_gradients(loss, var_list: nil)
        return taped_gradients(loss, var_list) if loss.respond_to?(:call)

        variables = var_list || Dispatch::Scope.current.builder&.variables&.select(&:trainable?)
        variables ||= []
        Tf.gradients(loss, variables).zip(variables)
      end

      # Takes one step with [gradient, variable] pairs, passing over a nil gradient.
      def apply_gradients(grads_and_vars, global_step: nil, name: nil)
        pairs = grads_and_vars.select(&:first)
        if pairs.empty?
          invalid!("the loss depends on no trainable variable, so there is nothing to minimise")
        end
        steps = pairs.map { |gradient, variable| Descent.step(gradient, variable, @learning_rate) }
        steps << Tf.assign_add_variable_op(global_step, 1) if global_step
        hints = Operation.hints(name: name || "GradientDescent", after: steps.compact)
        Dispatch::Scope.current.dispatch(bind_op(:NoOp), hints)
      end

      private

      def taped_gradients(loss, var_list)
        tape = GradientTape.new
        value = tape.record do
          tape.watch(var_list || [])
          loss.call
        end
        variables = var_list || tape.watched_variables
        tape.gradient(value, variables).zip(variables)
      end
    end
  end
end
