# frozen_string_literal: true

module TensorFlow
  module Keras
    module Saving
      # The `build_config` in the entry of a program's own layer. Unless the class writes its own,
      # it has the shapes of the layer's inputs, and not their dtypes.
      module BuildConfig
        KEY = "build_config"

        class << self
          # For the entry of a registered layer. It is empty if there is nothing to say.
          def entry(layer)
            own = layer.respond_to?(:get_build_config)
            {KEY => Catalog.dump(own ? layer.get_build_config : shapes_of(layer))}.compact
          end

          # For a registered layer that has just been made from its entry.
          def start(layer, described)
            config = described[KEY]
            layer.build_from_config(config) if config && layer.respond_to?(:build_from_config)
            note(layer, described)
          end

          # Keeps it until the whole model is there.
          def note(layer, described)
            State.of(layer).extras[:build_config] = described[KEY] if described[KEY]
          end

          # Specs for the arguments that the noted one stands for, or nil. They are float32, and a
          # Hash of them has Symbols as keys. The note is gone afterwards.
          def take_specs(layer)
            config = State.of(layer).extras.delete(:build_config)
            return if config.nil? || layer.built?

            shapes = config["shapes_dict"]&.values || [config["input_shape"]].compact
            shapes.map { |shape| specs_for(shape) } if shapes.any?
          end

          private

          def shapes_of(layer)
            specs = State.of(layer).build_specs
            return if specs&.size != 1 || layer.is_a?(Functional)

            {"input_shape" => Dispatch::Structure.map(specs.first) { |spec| spec&.shape }}
          end

          def specs_for(shapes)
            case shapes
            when Hash then shapes.to_h { |name, item| [name.to_sym, specs_for(item)] }
            when Array
              is_shape = shapes.all? { |size| size in Integer | nil }
              is_shape ? TensorSpec.new(shapes) : shapes.map { |item| specs_for(item) }
            end
          end
        end
      end
    end
  end
end
