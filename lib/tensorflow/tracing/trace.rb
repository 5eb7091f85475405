# frozen_string_literal: true

require_relative "../autodiff/backprop"
require_relative "function_builder"

module TensorFlow
  module Tracing
    # A block run once on placeholders: the body of a function, a branch or a loop.
    class Trace
      # `structure` is the block's result, and `outputs` are the tensors in it.
      attr_reader :builder, :placeholders, :structure, :outputs

      # Each spec is anything with a dtype and a shape. Yields the placeholders.
      def initialize(specs = [], for_xla: false)
        @builder = FunctionBuilder.new(Dispatch::Scope.current.builder, for_xla:)
        @placeholders = specs.map { |spec| @builder.placeholder(spec.dtype, spec.shape) }
        @builder.within do
          @structure = as_outputs(yield(@placeholders))
          @outputs = Dispatch::Structure.flatten(@structure).grep(Tensor)
        end
      end

      # The block's result again, around other tensors.
      def pack(tensors)
        index = -1
        Dispatch::Structure.map(@structure) do |leaf|
          leaf.is_a?(Tensor) ? tensors[index += 1] : leaf
        end
      end

      # Lets tapes and outer traces know of the variables, as calling the block itself would have.
      def announce_variables
        outer = Dispatch::Scope.current.builder
        outer&.use_builder(@builder)
        outer&.beyond_xla! if @builder.beyond_xla?
        @builder.variables.each(&:handle)
      end

      # Differentiates this body inside the trace that is being built now. Pure results are computed
      # again there as needed, so the forward call has to keep only those of its stateful ops.
      #
      # `known` pairs this body's inputs and stateful results with their values. `seeds` pairs its
      # outputs with their gradients.
      def gradients(known, seeds, sources)
        own_replay = Replay.new(known) { |builder| builder.equal?(@builder) }
        Dispatch::Scope.current.builder.replays = [*@builder.replays.map(&:restart), own_replay]
        Autodiff::Backprop.new(@builder.operations, sources).run(seeds)
      end

      private

      # Of a Struct's members only the tensors are outputs. Its variables and numbers stay what they
      # are, since its methods may count on that.
      def as_outputs(result)
        Dispatch::Structure.map_outside_records(result) do |item|
          next as_output(item) unless Dispatch::Structure.container?(item)

          Dispatch::Structure.map(item) { |leaf| leaf.is_a?(Tensor) ? as_output(leaf) : leaf }
        end
      end

      # What can be a tensor becomes one. Anything else, such as nil or a Symbol, stays as it is.
      def as_output(leaf)
        plain = (leaf in Numeric | String | true | false)
        return leaf unless plain || Dispatch::Conversion.foreign?(leaf)

        output = @builder.resolve(Native.convert(leaf, nil))
        @builder.local(output) # captures it now, if it is from outside
        output
      end
    end
  end
end
