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
require_relative "keras/feature_space"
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
require_relative "keras/cloning"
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

      # Reads a .keras file or a legacy .h5 one. Nothing in it is ever evaluated: a layer that is
      # neither built in nor registered raises by name.
      # `compile: false` leaves out the optimizer, the loss and the metrics.
      # `custom_objects:` has classes and lambdas of your own for this load, by their names in the
      # file. `safe_mode: false` lets a Layers::TFSMLayer in it open the SavedModel that it names,
      # which does run code.
      def load_model(filepath, compile: true, custom_objects: nil, safe_mode: true)
        SafeMode.with(safe_mode) do
          Registry.with(custom_objects) { Saving::Archive.read(filepath, compile) }
        end
      end

      # Lets .keras files hold a subclass or a lambda of your own, as "package>name", and returns
      # it. The name is by default that of the class. Registering a name again replaces what it had.
      #
      # @example
      #   cube = Tf::Keras.register_keras_serializable(->(x) { x**3 }, name: "cube")
      #   layers = [Tf::Keras::Input([1]), Tf::Keras::Layers::Activation.new(cube)]
      #   Tf::Keras::Sequential.new(layers).save("cube.keras")
      #   Tf::Keras.load_model("cube.keras").predict([[2]]) # => [[8.0]]
      def register_keras_serializable(object, package: "Custom", name: nil)
        Registry.add(object, package, name)
      end

      # A model like this one with new layers and fresh weights. It is not compiled.
      #
      # `input_tensors:` are Inputs to start from. `clone_function:` gives the layer to use for each
      # of the original's, and with `recursive: true` also for those of nested models.
      # `call_function:` gets each new layer of a functional model with its arguments, and calls it.
      #
      # @example
      #   layers = [Tf::Keras::Input([3]), Tf::Keras::Layers::Dense.new(2)]
      #   Tf::Keras.clone_model(Tf::Keras::Sequential.new(layers)).count_params # => 8
      def clone_model(model, input_tensors: nil, clone_function: nil, call_function: nil,
                      recursive: false)
        Cloning.new(clone_function, call_function, recursive).run(model, input_tensors)
      end
    end
  end
end
