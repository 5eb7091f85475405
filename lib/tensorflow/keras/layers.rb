# frozen_string_literal: true

module TensorFlow
  module Keras
    # The built-in layers. Images are channels-last, and every weight is float32.
    module Layers
      extend Catalog

      Layer = Keras::Layer

      %w[core shaping merging convolutions pooling normalization recurrent attention].each do |file|
        require_relative "layers/#{file}"
      end

      MaxPool1D = MaxPooling1D
      MaxPool2D = MaxPooling2D
      AvgPool1D = AveragePooling1D
      AvgPool2D = AveragePooling2D

      def self.abstract = %i[Layer Lambda]
      private_class_method :abstract
    end
  end
end
