# frozen_string_literal: true

module TensorFlow
  module Formats
    class Inlining
      # An If or a Case node as `Tf.cond`.
      class Branches
        include Dispatch::Support

        def initialize(inlining, node)
          @inlining = inlining
          @functions = node[:functions]
          @shapes = node[:attrs].fetch(:output_shapes, [])
        end

        def add(selector, arguments)
          @arguments = arguments
          results = @functions.key?(:branches) ? add_case(selector) : add_if(selector)
          results.zip(@shapes).map { |result, shape| Dispatch::Shapes.enforce(shape, result) }
        end

        private

        def add_if(condition)
          plain = condition.dtype == :bool && condition.shape == []
          condition = op(:ToBool, condition) unless plain
          names = @functions.values_at(:then_branch, :else_branch)
          Tf.cond(condition, *names.map { |name| -> { branch(name) } })
        end

        # An index out of range takes the last branch.
        def add_case(index)
          names = @functions[:branches]
          choose(Tf.where(index < 0, names.size, index), names, 0)
        end

        # Halves the branches, of which the first has the index `first`.
        def choose(index, names, first)
          return branch(names.first) if names.size == 1

          half = names.size / 2
          Tf.cond(index < first + half,
                  -> { choose(index, names.first(half), first) },
                  -> { choose(index, names.drop(half), first + half) })
        end

        def branch(name) = Inlining.tensors(@inlining.callee(name).run(@arguments))
      end
    end
  end
end
