# frozen_string_literal: true

require_relative "build_config"
require_relative "layer_records"

module TensorFlow
  module Keras
    module Saving
      # Builds and freezes the layers of a program's own classes, and those within them, once a
      # model has been made from its config. No wiring reaches a subclassed model, or a layer that
      # only its `train_step` calls.
      module InnerLayers
        class << self
          # `records` are the LayerRecords. A file from Python has none.
          def restore(model, records)
            return if State.of(model).all_layers.all? { Declaration.built_in?(_1.class) }

            build_all(model, records).each { |path, layer| freeze_as_saved(layer, records[path]) }
          end

          private

          # Gives the layers by path. Building one may make more of them.
          def build_all(model, records)
            done = {}.compare_by_identity
            loop do
              layers = WeightsFile.new(model, as_listed: true).layers
              fresh = layers.reject { |_, layer| done.key?(layer) }
              return layers if fresh.empty?

              fresh.each { |path, layer| done[layer] = build(layer, records[path]) }
            end
          end

          def build(layer, record)
            from_shapes = BuildConfig.take_specs(layer)
            return if layer.built?

            recorded = record && LayerRecords.specs(record)
            return build_for(layer, recorded) if recorded

            build_for_shapes(layer, from_shapes) if from_shapes
          end

          # Only a call builds a model.
          def build_for(layer, specs)
            layer.is_a?(Model) ? DryRun.call(layer, specs) : State.of(layer).build_once(specs)
          end

          def build_for_shapes(layer, specs)
            build_for(layer, specs)
          rescue Error => e
            advice = "the file has only the shapes of its inputs, so #{layer.name} got float32; " \
                     "for other inputs, define build_from_config and call it there"
            raise e.exception("#{e.message} (#{advice})"), cause: nil
          end

          def freeze_as_saved(layer, record)
            if record
              State.of(layer).settings[:trainable] = record["trainable"] ? true : false
            elsif !layer.trainable && !Declaration.built_in?(layer.class)
              layer.trainable = false
            end
          end
        end
      end
    end
  end
end
