# frozen_string_literal: true

require_relative "function_builder"
require_relative "../autodiff/backprop"

module TensorFlow
  module Tracing
    # A block run once on placeholders: the body of a function, a branch or a loop.
    class Trace
      # `structure` is the block's result, and `outputs` the tensors in it.
      attr_reader :builder, :placeholders, :structure, :outputs

      # Each spec is anything with a dtype and a shape. Yields the placeholders.
      def initialize(specs = [])
        @builder = FunctionBuilder.new(Dispatch::Scope.current.builder)
        @placeholders = specs.map { |spec| @builder.placeholder(spec.dtype, spec.shape) }
        @builder.within do
          @structure = Dispatch::Structure.map(yield(@placeholders)) { |leaf| as_output(leaf) }
          @outputs = Dispatch::Structure.flatten(@structure).grep(Tensor)
        end
      end

      # The block's result again, around other tensors.
      def pack(tensors)
        index = -1
        Dispatch::Structure.map(@structure) { |leaf| leaf.is_a?(Tensor) ? tensors[index += 1] : leaf }
      end

      # Lets tapes and outer traces know of the variables, as calling the block itself would have.
      def announce_variables = @builder.variables.each(&:handle)

      # Differentiates this body inside the trace that is being built now. Pure results are computed again there as
      # needed, so that the forward call has to keep only its observations.
      #
      # `known` pairs this body's inputs and observations with their values, and `seeds` its tensors with gradients.
      def gradients(known, seeds, sources)
        backward = Dispatch::Scope.current.builder
        backward.replays = [*@builder.replays.map(&:restart), Replay.new(known) { |owner| owner.equal?(@builder) }]
        Autodiff::Backprop.new(@builder.operations, sources).run(seeds)
      end

      private

      def as_output(leaf)
        return leaf unless (leaf in Numeric | String | true | false) || Dispatch::Conversion.foreign?(leaf)

        @builder.resolve(Native.convert(leaf, nil)).tap { |tensor| @builder.local(tensor) }
      end
    end
  end
end
