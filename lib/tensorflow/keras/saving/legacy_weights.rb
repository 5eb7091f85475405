# frozen_string_literal: true

require_relative "renamed_paths"
require_relative "weights_file"

module TensorFlow
  module Keras
    module Saving
      # Works out which dataset of a LegacyFile belongs to which weight of a model. A WeightsFile
      # then reads them, under the paths that it expects.
      class LegacyWeights
        def initialize(model, file)
          @model = model
          @file = file
          @stored = {}.compare_by_identity # For each weight, its path in the file.
        end

        # Layers go by their order alone, as in Keras. Assigns all the weights or none.
        def load
          in_turn(weighted_layers, @file.layers) { |layer| in_order(layer) }
          weights = WeightsFile.new(@model)
          weights.load(renamed(weights))
        end

        # For the model that was made from this file, and its optimizer. The names are the file's
        # own then, and they hold whichever order its release of Keras had.
        def fill
          stored = @file.layers
          places = stored.each_with_index.to_h { |(name, _), index| [name, index] }
          layers = weighted_layers
          layers = layers.sort_by { places[_1.name] } if layers.all? { places.key?(_1.name) }
          in_turn(layers, stored) { |layer, paths| by_name(layer, paths) || in_order(layer) }
          weights = WeightsFile.new(@model, as_listed: true)
          weights.fill(renamed(weights, optimizer_paths))
        end

        private

        def weighted_layers = @model.layers.select { |layer| layer.weights.any? }

        # The block gives a layer's weights in the order of its paths.
        def in_turn(layers, stored)
          unless layers.size == stored.size
            Backend.invalid!("#{@model.name} has #{layers.size} layers with weights, " \
                             "and the file has #{stored.size}")
          end

          layers.zip(stored) { |layer, (_, paths)| pair(layer, yield(layer, paths), paths) }
          pair(@model, own_weights(@model).flatten, @file.top_level_weights)
        end

        def pair(layer, weights, paths)
          unless weights.size == paths.size
            Backend.invalid!("#{layer.name} has #{weights.size} weights, " \
                             "and the file has #{paths.size} for it#{hint(layer)}")
          end

          weights.zip(paths) do |weight, path|
            check(layer, weight, path)
            @stored[weight] = path
          end
        end

        def check(layer, weight, path)
          shape = @file.shape(path)
          if @file.theano? && shape.size > 2
            raise UnimplementedError, "#{path} is from Keras on Theano, which mirrored its " \
                                      "kernels; load it with Keras 2 on TensorFlow, and save it"
          end
          return if shape == weight.shape

          Backend.invalid!("#{weight.name} has shape #{weight.shape}, " \
                           "and the file has #{shape} at #{path}#{hint(layer)}")
        end

        def hint(layer)
          return " (Keras 1 may have written it)" if @file.version.to_i < 2

          layer.is_a?(Model) ? " (the same layers must be frozen as when it was saved)" : ""
        end

        # Those that training changes come first, so within a nested model the order depends on
        # what is frozen.
        def in_order(layer)
          return keras2_weights(layer).flatten.uniq unless @file.keras3?

          layer.trainable? ? layer.trainable_weights | layer.weights : layer.weights
        end

        # The trainable weights and the others. A model's own come after those of its layers.
        def keras2_weights(layer)
          inner = State.of(layer).direct_layers.uniq.map { |child| keras2_weights(child) }
          own = own_weights(layer)
          parts = layer.is_a?(Model) ? [*inner, own] : [own, *inner]
          trainable, others = parts.transpose.map(&:flatten)
          layer.trainable? ? [trainable, others] : [[], trainable + others]
        end

        def own_weights(layer) = State.of(layer).direct_weights.partition(&:trainable?)

        # A nested model's weights in the order of `paths`, if each path names one of its layers.
        def by_name(model, paths)
          return unless model.is_a?(Model)

          named = innermost(model).uniq.group_by(&:name)
          return unless named.each_value.all?(&:one?)

          waiting = named.transform_values { |(layer)| in_order(layer).dup }
          weights = paths.map { |path| waiting[layer_named(path, waiting)]&.shift }
          weights if weights.all? && waiting.each_value.all?(&:empty?)
        end

        def innermost(layer) = layer.is_a?(Model) ? layer.layers.flat_map { innermost(_1) } : layer

        # The path starts with the group of the whole nested model, and ends in the weight's name.
        def layer_named(path, known)
          names = path.split("/")[2...-1].to_a.select { |name| known.key?(name) }.uniq
          names.first if names.one?
        end

        # Keras 2 kept an optimizer's state in orders that changed from release to release.
        def optimizer_paths
          paths = @model.optimizer ? @file.optimizer_weights : []
          return paths if paths.empty? || @file.keras3?

          warn "The optimizer of #{@model.name} starts afresh: its state is from Keras 2"
          []
        end

        def renamed(weights, of_optimizer = [])
          paths = weights.by_path.transform_values { |weight| @stored[weight] }.compact
          of_optimizer.each_with_index { |path, at| paths[WeightsFile.optimizer_path(at)] = path }
          RenamedPaths.new(@file.hdf5, paths)
        end
      end
    end
  end
end
