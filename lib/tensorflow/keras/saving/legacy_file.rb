# frozen_string_literal: true

module TensorFlow
  module Keras
    module Saving
      # An HDF5 file in the layout from before .keras files: a group for each layer, with attributes
      # that list the layers and their weights in order. A whole model also has its config there.
      class LegacyFile
        MODEL_WEIGHTS = "model_weights"
        # The weights that a model holds itself, and not through a layer.
        TOP_LEVEL = "top_level_model_weights"
        OPTIMIZER = "optimizer_weights"
        # Where a .weights.h5 file of Keras 3 has a weight.
        PRESENT_LAYOUT = %r{(\A|/)vars/\d+\z}

        # The Native::Hdf5.
        attr_reader :hdf5

        def initialize(hdf5)
          @hdf5 = hdf5
          @attributes = Hash.new { |known, group| known[group] = hdf5.texts(group).to_h }
        end

        # Whether the file is in this layout at all.
        def legacy?
          return false if datasets.any?(PRESENT_LAYOUT)

          group?(MODEL_WEIGHTS) || (datasets.any? && list("", "layer_names").any?)
        end

        # JSON, or nil.
        def model_config = text("model_config")
        def training_config = text("training_config")

        # The first releases did not say.
        def version = text("keras_version") || "1"
        def keras3? = version.to_i >= 3
        def theano? = text("backend") == "theano"

        # For each layer that has weights, in order: its name and their paths.
        def layers
          named = list(root, "layer_names").map { |name| [name, weights_in(within(root, name))] }
          named.select { |_, paths| paths.any? }
        end

        def top_level_weights = optional_weights(within(root, TOP_LEVEL))
        def optimizer_weights = optional_weights(OPTIMIZER)

        def shape(path) = @hdf5.shape(path) || raise(DataLossError, "it lacks the weight #{path}")

        # How many numbers it has for the model, by the shapes that it declares.
        def weight_count
          paths = layers.flat_map(&:last) + top_level_weights
          paths.sum { |path| Backend.product(shape(path)) }
        end

        private

        def datasets = @datasets ||= @hdf5.paths
        def root = list("", "layer_names").any? ? "" : MODEL_WEIGHTS
        def within(group, name) = group.empty? ? name : "#{group}/#{name}"
        def text(name) = @attributes[""][name]&.first

        # One without any dataset does not count.
        def group?(group) = datasets.any? { |path| path.start_with?("#{group}/") }

        def optional_weights(group) = group?(group) ? weights_in(group) : []
        def weights_in(group) = list(group, "weight_names").map { |name| within(group, name) }

        # A list of over 64 KB is split into attributes whose names end in 0, 1 and so on.
        def list(group, name)
          attributes = @attributes[group]
          attributes.fetch(name) do
            (0..).lazy.map { |part| attributes["#{name}#{part}"] }.take_while(&:itself).to_a.flatten
          end
        end
      end
    end
  end
end
