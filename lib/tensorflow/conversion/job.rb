# frozen_string_literal: true

require_relative "../formats/saved_model_folder"
require_relative "check"
require_relative "converter"
require_relative "obstacles"

module TensorFlow
  module Conversion
    # The conversion of one signature of a SavedModel. ChildProcess runs it.
    #
    # `signature` is a name, or nil for the default. With `stand_in`, the result must be able to
    # take the original's place: it may lose none of its assertions, and none of its state.
    # `samples` is as for Check.
    Job = Struct.new(:folder, :tags, :signature, :quantize, :check, :stand_in, :samples,
                     keyword_init: true) do
      # Gives the file's bytes. An UnimplementedError says why this model cannot be converted.
      def run
        original = Tf.load_model(folder, tags:)
        chosen = original.signature_named(signature)
        graph = Formats::SavedModelFolder.open(folder, tags, &:graph)
        refuse(Obstacles.of_graph(graph, chosen.name)) if stand_in
        converter = Converter.new(folder, graph.tags, chosen.name, keep_assertions: stand_in)
        return convert(converter, chosen, quantize) unless check

        # Rounded weights would hide a small fault, so the float model is checked first.
        exact = convert(converter, chosen, nil)
        comparison = Check.new(original, chosen, samples)
        comparison.pass(exact, rounded: false)
        quantize ? comparison.pass(converter.run(quantize), rounded: true) : exact
      end

      private

      def convert(converter, chosen, weights)
        bytes = converter.run(weights)
        refuse(Obstacles.of_ops(bytes), Obstacles.of_signature(chosen))
        refuse(Obstacles.of_unchecked_values(bytes)) if stand_in
        bytes
      end

      def refuse(*obstacles)
        raise UnimplementedError, obstacles.compact.join(", and ") if obstacles.any?
      end
    end
  end
end
