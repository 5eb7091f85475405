# frozen_string_literal: true

module TensorFlow
  module Keras
    module Saving
      # The folders in a weights file of the layers directly within one layer.
      #
      # Keras goes through an object's attributes in the order of their names. A layer is stored
      # under the name of the attribute, and one in a list under its class and its place among the
      # layers of that class. Here the attributes are a subclass's instance variables.
      class LayerFolders
        # `as_listed:` is for the file that the layer has just been made from.
        def initialize(layer, as_listed:)
          @layer = layer
          @state = State.of(layer)
          @as_listed = as_listed
          @listed = noted(layer, :listed_layers) || @state.direct_layers.uniq
          @entered = {}.compare_by_identity
        end

        # Pairs of a folder and a layer, a metric or an optimizer. The first pair for each counts.
        def pairs
          return in_one_list(@listed) if Declaration.built_in?(@layer.class)

          attributes = State.instance_variables_of(@layer).transform_keys { _1.name[1..] }
          # The `layers` of such a model are just one more attribute.
          plain_model = @state.instance_of?(ModelState)
          return by_attribute(attributes.merge("layers" => @listed)) if plain_model

          inherited = @listed & Tracking::Tree.state_in(@state.checkpointed.values)
          in_one_list(inherited) + by_attribute(attributes)
        end

        # As version 1 of the gem stored those of any class.
        def earlier_pairs = in_one_list(@listed)

        private

        def noted(object, key) = (State.of(object).extras[key] if @as_listed && object.is_a?(Layer))

        def in_one_list(layers)
          counts = Hash.new(-1)
          layers.map do |child|
            usual = numbered(kind_of(child), counts)
            folder = @state.declaration.layer_folder&.call(@layer, child, usual)
            [folder || "layers/#{usual}", child]
          end
        end

        # Keras takes the private ones last.
        def by_attribute(attributes)
          sorted = attributes.sort_by { |name, _| [name.start_with?("_") ? 1 : 0, name] }
          sorted.flat_map { |name, value| within(name, value) }
        end

        def within(folder, value)
          return [[folder, value]] if value.is_a?(Configurable)
          return [] if !Tracking::Tree.container?(value) || @entered.key?(value)

          @entered[value] = true
          counts = Hash.new(-1)
          items = Tracking::Tree.entries(value).map(&:last).select { Tracking::Tree.node?(_1) }
          items.flat_map do |item|
            kind = Tracking::Tree.container?(item) ? "container" : kind_of(item)
            within("#{folder}/#{numbered(kind, counts)}", item)
          end
        end

        def numbered(kind, counts)
          number = counts[kind] += 1
          number.zero? ? kind : "#{kind}_#{number}"
        end

        def kind_of(object)
          name = noted(object, :listed_class) || CustomObject.class_name(object.class)
          name ? Tracking::Names.words(name) : Tracking::Names.snake_case(object.class)
        end
      end
    end
  end
end
