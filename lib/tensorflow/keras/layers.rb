# frozen_string_literal: true

require_relative "layer"

module TensorFlow
  module Keras
    # The built-in layers. Images are channels-last, and every weight is float32. Each also takes
    # the options of Layer.
    module Layers
      # Another name for Keras::Layer.
      Layer = Keras::Layer

      # A layer, from a config with a "class_name", or from the name of one that needs no arguments.
      #
      # @example
      #   Tf::Keras::Layers.get({"class_name" => "Dense", "config" => {"units" => 3}}).units # => 3
      def self.get(identifier)
        return built_in(identifier) unless identifier.is_a?(Hash)

        Saving::LayerConfig.make(identifier.transform_keys(&:to_s))
      end

      # @api private
      # As `get`, but not for a model, an op or a layer that a file shares.
      def self.built_in(identifier)
        ApplicationLayers.read(identifier) || Catalog.new(self).get(identifier)
      end

      Catalog.require_folder("layers")
    end
  end
end
