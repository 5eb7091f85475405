# frozen_string_literal: true

module TensorFlow
  module Keras
    module Saving
      # A layer that a file has in several places, such as in a model and in another within it. As
      # Keras stores it, each place describes it, with the same shared_object_id, and its weights
      # are stored once.
      module SharedLayers
        ID = "shared_object_id"
        # The ids of the layers that this fiber's save has described so far.
        DESCRIBED = :tensorflow_described_layers
        # The layers made so far by this fiber's load, by id.
        MADE = :tensorflow_shared_layers

        class << self
          # The block describes a model. Gives that description, with ids where they are needed.
          def labelling(&)
            described = Concurrency::FiberLocal.with(DESCRIBED, {}.compare_by_identity, &)
            places = {}
            collect(described, places)
            places.each_value { |entries| entries.first.delete(ID) if entries.size == 1 }
            described
          end

          # What a layer's description gets for that. A layer without weights is as good copied.
          def label(layer)
            ids = Thread.current[DESCRIBED]
            ids && layer.weights.any? ? {ID => ids[layer] ||= ids.size + 1} : {}
          end

          # The layer that was made for this description's id, or else the block's.
          def find_or_make(described)
            made = Thread.current[MADE]
            id = described[ID]
            return yield unless made && id

            made[id] ||= yield
          end

          # Within the block, descriptions with one id give one layer.
          def reusing(&) = Concurrency::FiberLocal.with(MADE, {}, &)

          private

          def collect(value, places)
            (places[value[ID]] ||= []) << value if value.is_a?(Hash) && value[ID]
            items = value.is_a?(Hash) ? value.values : value
            items.each { |item| collect(item, places) } if items.is_a?(Array)
          end
        end
      end
    end
  end
end
