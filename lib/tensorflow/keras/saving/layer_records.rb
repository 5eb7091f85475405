# frozen_string_literal: true

require_relative "symbols"

module TensorFlow
  module Keras
    module Saving
      # What the gem writes of each layer of a program's own class, and each within one: whether it
      # is frozen, and the inputs that it was built for. Python ignores the key.
      module LayerRecords
        KEY = "ruby_layers"

        class << self
          # By the path of each layer.
          def of(model)
            own = State.of(model).all_layers.reject { |layer| Declaration.built_in?(layer.class) }
            within = own.flat_map { |layer| State.of(layer).all_layers }.to_h { [_1, true] }
            layers = within.any? ? WeightsFile.new(model).layers : {}
            layers.select { |_, layer| within[layer] }.transform_values { |layer| record(layer) }
          end

          # For the model's entry.
          def entry(model) = {KEY => of(model)}.reject { |_, records| records.empty? }

          # Specs for the arguments of the layer's first call, or nil if it had none.
          def specs(record) = specs_for(Symbols.restore(record["inputs"], record))

          private

          def record(layer)
            inputs = Dispatch::Structure.map(State.of(layer).build_specs) do |spec|
              spec && {"tensor_shape" => spec.shape, "tensor_dtype" => spec.dtype.name}
            end
            {"trainable" => layer.trainable, "inputs" => inputs, **Symbols.marks(inputs)}
          end

          def specs_for(value)
            case value
            when Array then value.map { |item| specs_for(item) }
            when Hash
              shape, dtype = value.values_at("tensor_shape", "tensor_dtype")
              return TensorSpec.new(shape, dtype.to_sym) if dtype.is_a?(String)

              value.transform_values { |item| specs_for(item) }
            end
          end
        end
      end
    end
  end
end
