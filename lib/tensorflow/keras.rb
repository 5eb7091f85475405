# frozen_string_literal: true

require_relative "keras/building"
require_relative "keras/saving"
require_relative "keras/training"
require_relative "keras/backend"
require_relative "keras/seed_generator"
require_relative "keras/configurable"
require_relative "keras/constructible"
require_relative "keras/activations"
require_relative "keras/initializers"
require_relative "keras/regularizers"
require_relative "keras/constraints"
require_relative "keras/losses"
require_relative "keras/metrics"
require_relative "keras/optimizers"
require_relative "keras/layers"
require_relative "keras/ops"
require_relative "keras/functional"
require_relative "keras/sequential"
require_relative "keras/models"
require_relative "keras/callbacks"
require_relative "keras/utils"
require_relative "keras/datasets"
require_relative "keras/applications"
require_relative "keras/saving/imagenet_scaling"
require_relative "keras/saving/archive"
require_relative "keras/earlier_dump"

module TensorFlow
  # Keras 3: its names, defaults and numerics. A constructor's settings go by name, or by position
  # in Python's order.
  #
  # @example
  #   model = Tf::Keras::Sequential.new([Tf::Keras::Input([2]), Tf::Keras::Layers::Dense.new(1)])
  #   model.compile(optimizer: :adam, loss: :mse)
  #   model.fit([[0, 1], [1, 0]], [1, 0], verbose: 0)
  #   model.predict([[1, 1]]).shape # => [1, 1]
  module Keras
    class << self
      # The KerasTensor that a model starts from. `shape` leaves out the batch dimension. It also
      # takes the options of Layers::InputLayer.
      def Input(shape = nil, **options) # rubocop:disable Naming/MethodName
        Layers::InputLayer.new(shape:, **options).output
      end

      # Another name for `Input`.
      alias input Input

      # Reads a .keras file or a legacy .h5 one. Nothing in it is ever evaluated: a layer that this
      # gem lacks raises by name.
      # `compile: false` leaves out the optimizer, the loss and the metrics.
      def load_model(filepath, compile: true) = Saving::Archive.read(filepath, compile)
    end
  end
end
