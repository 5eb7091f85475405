# frozen_string_literal: true

module TensorFlow
  module Formats
    class Inlining
      # An If or a Case node as `Tf.cond`.
      #
      # The caller may know sizes that Python did not, and a branch that never runs for them need
      # not suit them. So only the chosen branch is traced, or else the sizes are hidden from all.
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
          cond(condition, *names.map { |name| -> { branch(name) } })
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
          cond(index < first + half,
               -> { choose(index, names.first(half), first) },
               -> { choose(index, names.drop(half), first + half) })
        end

        def cond(condition, *branches)
          settled = known(condition)
          @undecided ||= settled.nil?
          Tf.cond(settled.nil? ? condition : settled, *branches)
        end

        def branch(name)
          arguments = @undecided ? @arguments.map { |own| without_sizes(own) } : @arguments
          Inlining.tensors(@inlining.callee(name).run(arguments))
        end

        def without_sizes(value)
          return value unless value.is_a?(SymbolicTensor) && !value.constant? && value.shape&.any?

          op(:PlaceholderWithDefault, value, shape: value.shape.map { nil })
        end
      end
    end
  end
end
