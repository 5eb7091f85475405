# frozen_string_literal: true

require_relative "call_context"

module TensorFlow
  module Keras
    # Traces a layer's call on placeholders. That builds the layer and tells the shapes of its
    # result, and computes nothing.
    module DryRun
      class << self
        # Each KerasTensor or TensorSpec among the arguments becomes a placeholder. Gives the
        # result's structure, with leaves that have a shape and a dtype.
        def call(layer, arguments, options = {})
          given = [arguments, options]
          specs = Dispatch::Structure.flatten(given).select { |leaf| spec?(leaf) }
          Dispatch::Scope.eagerly do
            trace = Tracing::Trace.new(specs) do |placeholders|
              inputs, keywords = replace_specs(given, placeholders.dup)
              CallContext.open do |context|
                context.dry_run!
                layer.call(*inputs, **keywords)
              end
            end
            trace.structure
          end
        end

        private

        def spec?(leaf) = leaf.is_a?(KerasTensor) || leaf.is_a?(TensorSpec)

        def replace_specs(structure, remaining)
          Dispatch::Structure.map(structure) { |leaf| spec?(leaf) ? remaining.shift : leaf }
        end
      end
    end
    private_constant :DryRun
  end
end
