# frozen_string_literal: true

require_relative "call_context"
require_relative "masks"

module TensorFlow
  module Keras
    # Traces a layer's call on placeholders. That builds the layer and tells the shapes of its
    # result, and computes nothing.
    module DryRun
      class << self
        # Each KerasTensor or TensorSpec among the arguments becomes a placeholder. Gives the
        # result's structure, with leaves that have a shape and a dtype.
        #
        # A block gets the spec of each output's mask, or nil, as a flat Array.
        def call(layer, arguments, options = {})
          given = [arguments, options]
          specs = Dispatch::Structure.flatten(given).select { |leaf| spec?(leaf) }
          Dispatch::Scope.eagerly do
            trace = Tracing::Trace.new(specs + specs.filter_map { Masks.of(_1) }) do |placeholders|
              inputs, keywords = replace_specs(given, with_masks(specs, placeholders))
              result = call_dry(layer, inputs, keywords)
              yield mask_specs(result) if block_given?
              result
            end
            trace.structure
          end
        end

        private

        def spec?(leaf) = leaf.is_a?(KerasTensor) || leaf.is_a?(TensorSpec)

        def call_dry(layer, inputs, keywords)
          CallContext.open do |context|
            context.dry_run!
            layer.call(*inputs, **keywords)
          end
        end

        # The placeholders of the masks come after the others.
        def with_masks(specs, placeholders)
          masks = placeholders.drop(specs.size)
          specs.zip(placeholders).map do |spec, x|
            Masks.of(spec) ? Masks.attach(x, masks.shift) : x
          end
        end

        def mask_specs(result)
          masks = Dispatch::Structure.flatten(result).map { |x| Masks.of(x) }
          masks.map { |mask| mask && TensorSpec.new(mask.shape, :bool) }
        end

        def replace_specs(structure, remaining)
          Dispatch::Structure.map(structure) { |leaf| spec?(leaf) ? remaining.shift : leaf }
        end
      end
    end
    private_constant :DryRun
  end
end
