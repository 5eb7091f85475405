# frozen_string_literal: true

module TensorFlow
  module Keras
    module Saving
      # A layer that is in several of a file's models, one within another. As Keras stores it, each
      # model's config describes it, with the same shared_object_id, and its weights are stored
      # once.
      module SharedLayers
        ID = "shared_object_id"
        # The layers made so far by this fiber's load, by id.
        MADE = :tensorflow_shared_layers

        class << self
          # Adds the ids to a model's description. A layer without weights is as good copied.
          def label(model, described)
            places = {}.compare_by_identity
            collect(model, described, places)
            repeated = places.select { |_, descriptions| descriptions.size > 1 }
            shared = repeated.select { |layer, _| layer.weights.any? }
            shared.each_value.with_index(1) { |descriptions, id| descriptions.each { _1[ID] = id } }
            described
          end

          # The layer that was made for this description's id, or else the block's.
          def find_or_make(described)
            made = Thread.current[MADE]
            id = described[ID]
            return yield unless made && id

            made[id] ||= yield
          end

          # Within the block, descriptions with one id give one layer.
          def reusing
            outer = Thread.current[MADE]
            Thread.current[MADE] = {}
            yield
          ensure
            Thread.current[MADE] = outer
          end

          private

          # Within one model, each layer has a name of its own.
          def collect(model, described, places)
            listed = described["config"]["layers"]
            descriptions = listed.to_h { |inner| [inner["config"]["name"], inner] }
            model.layers.each { |layer| note(layer, descriptions.fetch(layer.name), places) }
          end

          def note(layer, description, places)
            unless places.key?(layer)
              collect(layer, description, places) if layer.is_a?(Model)
              wrapped(layer, description).each { |inner, own| note(inner, own, places) }
            end
            (places[layer] ||= []) << description
          end

          # The layers among its settings, such as a cell, each with its description.
          def wrapped(layer, description)
            State.of(layer).settings.flat_map do |name, value|
              inner = [value].flatten(1).grep(Layer)
              inner.zip([description["config"][name.name]].flatten(1))
            end
          end
        end
      end
    end
  end
end
