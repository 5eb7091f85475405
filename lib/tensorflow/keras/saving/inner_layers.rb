# frozen_string_literal: true

require_relative "symbols"

module TensorFlow
  module Keras
    module Saving
      # Builds and freezes the layers of a program's own classes, and those within them, once a
      # model has been made from its config. No wiring reaches a subclassed model, or a layer that
      # only its `train_step` calls.
      #
      # Python's `build_config` has the shapes for one object. The gem also writes a record of each
      # such layer, by its path, under a key that Python ignores.
      module InnerLayers
        RECORDS = "ruby_layers"
        # A `build_config` does not say which of these a model takes.
        DTYPES = %i[float int32 string].freeze

        class << self
          # The `build_config` for the entry of a registered layer, if it has one.
          def build_entry(layer)
            own = layer.respond_to?(:get_build_config)
            config = own ? layer.get_build_config : shapes_of(layer)
            {"build_config" => Catalog.dump(config)}.compact
          end

          # For a registered layer that has just been made from its entry.
          def start(layer, described)
            config = described["build_config"]
            layer.build_from_config(config) if config && layer.respond_to?(:build_from_config)
            note(layer, described)
          end

          # Keeps an entry's `build_config` until the whole model is there.
          def note(layer, described)
            config = described["build_config"]
            State.of(layer).extras[:build_config] = config if config
          end

          # What the model's entry has for `restore`.
          def entry(model)
            records = records(model)
            records.empty? ? {} : {RECORDS => records}
          end

          def restore(model, described)
            return if State.of(model).all_layers.all? { Declaration.built_in?(_1.class) }

            records = described[RECORDS] || {}
            build_all(model, records).each { |path, layer| freeze_as_saved(layer, records[path]) }
          end

          private

          def records(model)
            own = State.of(model).all_layers.reject { |layer| Declaration.built_in?(layer.class) }
            within = own.flat_map { |layer| State.of(layer).all_layers }.to_h { [_1, true] }
            layers = within.any? ? WeightsFile.new(model).layers : {}
            layers.select { |_, layer| within[layer] }.transform_values { |layer| record(layer) }
          end

          # Gives the layers by path. Building one may make more of them.
          def build_all(model, records)
            tried = {}.compare_by_identity
            loop do
              layers = WeightsFile.new(model, as_listed: true).layers
              fresh = layers.reject { |_, layer| tried.key?(layer) }
              return layers if fresh.empty?

              fresh.each { |path, layer| tried[layer] = build(layer, records[path]) }
            end
          end

          def shapes_of(layer)
            specs = State.of(layer).build_specs
            return if specs&.size != 1 || layer.is_a?(Functional)

            {"input_shape" => Dispatch::Structure.map(specs.first) { |spec| spec&.shape }}
          end

          def record(layer)
            specs = State.of(layer).build_specs
            inputs = Dispatch::Structure.map(specs) do |spec|
              spec && {"tensor_shape" => spec.shape, "tensor_dtype" => spec.dtype.name}
            end
            {"trainable" => layer.trainable, "inputs" => inputs, **Symbols.marks(inputs)}
          end

          def freeze_as_saved(layer, record)
            if record
              State.of(layer).settings[:trainable] = record["trainable"] ? true : false
            elsif !layer.trainable && !Declaration.built_in?(layer.class)
              layer.trainable = false
            end
          end

          def build(layer, record)
            config = State.of(layer).extras.delete(:build_config)
            return if layer.built?

            recorded = record && Symbols.restore(record["inputs"], record)
            return build_for(layer, recorded_specs(recorded)) if recorded

            build_for_any(layer, guesses(config)) if config
          end

          # Only a call builds a model.
          def build_for(layer, specs)
            layer.is_a?(Model) ? DryRun.call(layer, specs) : State.of(layer).build_once(specs)
          end

          # If none fits, the error is that of the likeliest.
          def build_for_any(layer, guesses)
            errors = guesses.map do |specs|
              return build_for(layer, specs)
            rescue StandardError => e
              e
            end
            raise errors.first if errors.any?
          end

          def recorded_specs(value)
            case value
            when Array then value.map { |item| recorded_specs(item) }
            when Hash
              shape, dtype = value.values_at("tensor_shape", "tensor_dtype")
              return TensorSpec.new(shape, dtype.to_sym) if dtype.is_a?(String)

              value.transform_values { |item| recorded_specs(item) }
            end
          end

          # The arguments that a `build_config` may stand for.
          def guesses(config)
            shapes = config["shapes_dict"]&.values || [config["input_shape"]].compact
            return [] if shapes.empty?

            DTYPES.product(%i[to_sym to_s]).map { |dtype, key| guess(shapes, dtype, key) }.uniq
          end

          def guess(shapes, dtype, key)
            case shapes
            when Hash then shapes.to_h { |name, item| [name.send(key), guess(item, dtype, key)] }
            when Array
              is_shape = shapes.all? { |size| size in Integer | nil }
              is_shape ? TensorSpec.new(shapes, dtype) : shapes.map { guess(_1, dtype, key) }
            end
          end
        end
      end
    end
  end
end
