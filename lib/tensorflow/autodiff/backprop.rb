# frozen_string_literal: true

require_relative "../functions/tensor_list"
require_relative "row_gradient"
require_relative "rules"

module TensorFlow
  module Autodiff
    # Reverse-mode differentiation over a list of operations, from a tape, a function or a graph.
    #
    # A pass forwards keeps the operations that depend on a source, and a pass backwards applies
    # their rules. Neither recurses, so a long chain of ops cannot overflow the stack.
    class Backprop
      include Dispatch::Support
      extend Dispatch::Support

      attr_reader :sources

      class << self
        def zeros_wanted?(choice)
          choice != :none && option(choice, "unconnected_gradients", "none", "zero") == "zero"
        end

        # The tensor at which a value's gradient collects. For a variable that is its handle.
        def node_for(value)
          return value if value.is_a?(Tensor)
          return Dispatch::Scope.eagerly { value.handle } if value.is_a?(Variable)

          raise InvalidArgumentError,
                "gradients are between tensors and variables, got #{value.class}"
        end

        def zeros_for(tensor)
          return op(:ZerosLike, tensor) if tensor.dtype == :variant
          return Tf.zeros_like(tensor) unless tensor.dtype == :resource

          dtype, shape = Native.variable_spec(tensor)
          Tf.zeros(shape, dtype:)
        end

        # Of the gradients that reached one tensor. AddV2 is the quicker op.
        def sum(parts)
          lists = parts.first.dtype == :variant
          return parts.reduce { |sum, part| Functions::TensorList.add(sum, part) } if lists

          RowGradient.note_sum(parts.size == 2 ? op(:AddV2, *parts) : op(:AddN, parts), parts)
        end

        # For `Tf.gradients`: nested targets and sources in, and the sources' structure out.
        # A seed is the gradient that a target starts with; nil means ones.
        def between(operations, targets, sources, seeds, unconnected, stops: [])
          nodes = Dispatch::Structure.flatten(sources).map { |source| node_for(source) }
          backprop = new(operations, nodes, stops.map { |stop| node_for(stop) })
          Dispatch::Structure.pack(sources, backprop.from_targets(targets, seeds, unconnected))
        end
      end

      # No gradient flows on through the tensors in `stops`.
      def initialize(operations, sources, stops = [])
        @sources = sources
        @stops = stops
        @dependents = Native::Dependents.new
        sources.each { |source| @dependents.add(source) }
        @operations = operations.select { |own| @dependents.follow(own.inputs, own.outputs) }
      end

      def from_targets(targets, seeds, unconnected)
        seeds = seeds.nil? ? [] : Dispatch::Structure.flatten_like(targets, seeds)
        invalid!("the output gradients must match the targets") unless seeds

        pairs = Dispatch::Structure.flatten(targets).zip(seeds).map do |target, seed|
          [Backprop.node_for(target), seed_for(target, seed)]
        end
        return run(pairs) unless Backprop.zeros_wanted?(unconnected)

        run(pairs).zip(@sources).map { |gradient, source| gradient || Backprop.zeros_for(source) }
      end

      # Takes [tensor, its gradient] pairs, and returns a gradient or nil for each source.
      def run(seeds)
        arrivals = Native::Arrivals.new(@sources, @stops)
        tensors = seeds.map(&:first)
        arrivals.add(tensors, seeds.map(&:last), @dependents.among(tensors))
        @operations.reverse_each { |operation| step(operation, arrivals) }
        arrivals.totals(@sources) { |parts| Backprop.sum(parts) }
      end

      private

      def seed_for(target, seed)
        if seed.nil?
          shape = target.is_a?(Variable) ? target.shape : shape_of(target)
          one = tensor(1, target.dtype)
          return shape == [] ? one : op(:Fill, shape, one)
        end

        given = tensor(seed, target.dtype)
        same_shape!(target, given, "a target and its output gradient")
        given
      end

      def step(operation, arrivals)
        gradients = arrivals.take(operation.outputs) { |parts| Backprop.sum(parts) }
        return unless gradients

        rule = operation.hints.rule || Rules.fetch(operation.type)
        wanted = @dependents.among(operation.inputs)
        arrivals.add(operation.inputs, rule.call(operation, gradients, wanted), wanted)
      end
    end
  end
end
