# frozen_string_literal: true

require_relative "model"
require_relative "sequential_state"

module TensorFlow
  module Keras
    # A stack of layers, each with one input and one output.
    #
    # @example
    #   model = Tf::Keras::Sequential.new([Tf::Keras::Input([3]), Tf::Keras::Layers::Dense.new(4)])
    #   model << Tf::Keras::Layers::Dense.new(1)
    #   model.count_params # => 21
    class Sequential < Model
      Declaration.write(self) do
        state_class SequentialState
        suits_xla
      end

      # Makes the model and its layers from what `get_config` gave, here or in Python.
      def self.from_config(config)
        own = Constructor.registered(self)
        return super if own&.makes_layers?(config)

        layers = config.fetch("layers").map { |described| Saving::LayerConfig.read(described) }
        layers.map! { |layer| layer.is_a?(Layers::InputLayer) ? layer.output : layer } if own
        model = own ? own.make_wired([layers], config) : new(layers, name: config["name"])
        State.of(model).read_trainable(config)
        model.build(config["build_input_shape"]) if config["build_input_shape"] && !model.built?
        model
      end

      # Takes its first layers, as `add` does.
      def initialize(layers = [], **options)
        super(**options)
        layers.each { |layer| add(layer) }
        self.trainable = false unless trainable?
      end

      # Its layers in order, without an Input.
      def layers = State.of(self).layers.dup

      # Puts a layer on top. The first may be an Input, which builds the others as they come.
      def add(layer)
        layer = layer.node.layer if layer.is_a?(KerasTensor) && layer.model_input?
        case layer
        when Layers::InputLayer then State.of(self).declare_input(layer.output)
        when Layer then State.of(self).add(layer)
        else raise InvalidArgumentError, "a Sequential takes layers, got #{Backend.brief(layer)}"
        end
        self
      end

      # Another name for `add`.
      alias << add

      # Makes the weights, for inputs of this shape with its batch dimension.
      def build(input_shape)
        state = State.of(self)
        space = state.space
        state.wire_from(space ? State.of(space).new_inputs : Keras.input(batch_shape: input_shape))
        self
      end

      # The KerasTensor that a built model starts from, or a Hash of them for a FeatureSpace.
      def input
        State.of(self).require_built
        State.of(self).input
      end

      # The KerasTensor that a built model ends in.
      def output
        State.of(self).require_built
        State.of(self).last_output
      end

      # `input`, as a flat Array.
      def inputs = Dispatch::Structure.flatten(input)

      # `output`, as a flat Array.
      def outputs = Dispatch::Structure.flatten(output)

      # Applies each layer to the result of the one before. `mask:` is a mask for the input.
      def call(inputs, mask: nil)
        first = mask ? Masks.attach_all(inputs, mask) : inputs
        State.of(self).layers.reduce(first) { |x, layer| layer.call(x) }
      end

      # Its name and the configs of its layers, as a .keras file has them.
      def get_config
        ModelConstructor.config(self) do
          state = State.of(self)
          input = state.input unless state.space
          all = [*input&.node&.layer, *state.layers]
          described = all.map { |layer| Saving::LayerConfig.write(layer) }
          {"layers" => described, "build_input_shape" => input&.shape}.compact
        end
      end
    end
  end
end
