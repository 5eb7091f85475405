# frozen_string_literal: true

require_relative "rules"

module TensorFlow
  module Autodiff
    # Reverse-mode differentiation over a list of operations, whether from a tape, a function or a graph.
    # Two loops and no recursion, so time is linear and depth is free.
    class Backprop
      include Dispatch::Support

      class << self
        # A variable's gradient collects at its handle.
        def node_for(value)
          return value if value.is_a?(Tensor)
          return Dispatch::Scope.eagerly { value.handle } if value.is_a?(Variable)

          raise InvalidArgumentError, "gradients are between tensors and variables, got #{value.class}"
        end

        def zeros_for(tensor)
          return Tf.zeros_like(tensor) unless tensor.dtype == :resource

          dtype, shape = Native.variable_spec(tensor)
          Tf.zeros(shape, dtype:)
        end

        # For the public calls: nested targets and sources in, and the sources' structure out.
        def between(operations, targets, sources, seeds, unconnected, stops: [])
          backprop = new(operations, Dispatch::Structure.flatten(sources).map { node_for(_1) }, stops.map { node_for(_1) })
          Dispatch::Structure.pack(sources, backprop.from_targets(targets, seeds, unconnected))
        end
      end

      def initialize(operations, sources, stops = [])
        @sources = sources
        @stops = identity_set(stops)
        @wanted = identity_set(sources)
        @reached = identity_set(sources.select { |source| DIFFERENTIABLE.key?(source.dtype) })
        @operations = operations.select { |operation| reach(operation) }
        @pending = {}.compare_by_identity
      end

      def from_targets(targets, seeds, unconnected)
        zero = option(unconnected, "unconnected_gradients", "none", "zero") == "zero"
        seeds = seeds.nil? ? [] : Dispatch::Structure.flatten_like(targets, seeds)
        invalid!("the output gradients must match the targets") unless seeds
        pairs = Dispatch::Structure.flatten(targets).zip(seeds).map do |target, seed|
          [Backprop.node_for(target), seed_for(target, seed)]
        end
        run(pairs).zip(@sources).map { |gradient, source| gradient || (Backprop.zeros_for(source) if zero) }
      end

      # Takes [tensor, its gradient] pairs, and returns a gradient or nil for each source.
      def run(seeds)
        seeds.each { |tensor, gradient| accumulate(tensor, gradient) }
        @operations.reverse_each { |operation| step(operation) }
        @sources.map { |source| total(source) }
      end

      private

      def identity_set(tensors) = tensors.each_with_object({}.compare_by_identity) { |tensor, set| set[tensor] = true }

      def seed_for(target, seed)
        return Tf.ones(target.is_a?(Variable) ? target.shape : shape_of(target), dtype: target.dtype) if seed.nil?

        tensor(seed, target.dtype).tap { |given| same_shape!(target, given, "a target and its output gradient") }
      end

      def reach(operation)
        return false unless operation.inputs.any? { |input| @reached.key?(input) }

        operation.outputs.each { |output| @reached[output] = true if DIFFERENTIABLE.key?(output.dtype) }
      end

      def step(operation)
        gradients = operation.outputs.map { |output| take(output) }
        return if gradients.none?

        wanted = operation.inputs.map { |input| @reached.key?(input) }
        results = (operation.hints.rule || Rules.fetch(operation.type)).call(operation, gradients, wanted)
        operation.inputs.each_with_index { |input, index| accumulate(input, results[index]) }
      end

      def accumulate(tensor, gradient)
        (@pending[tensor] ||= []) << gradient if gradient && @reached.key?(tensor)
      end

      # An intermediate gradient is dropped once used, so that its memory can go.
      def take(tensor)
        return if @stops.key?(tensor)

        total(tensor).tap { @pending.delete(tensor) unless @wanted.key?(tensor) }
      end

      def total(tensor)
        parts = @pending[tensor] or return
        parts.replace([parts.size == 2 ? op(:AddV2, *parts) : op(:AddN, parts)]) if parts.size > 1
        parts.first
      end
    end
  end
end
