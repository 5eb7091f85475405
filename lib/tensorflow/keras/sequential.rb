# frozen_string_literal: true

require_relative "parts"

module TensorFlow
  module Keras
    # A stack of layers, each with one input and one output.
    class Sequential < Model
      def self.from_config(config)
        layers = config.fetch("layers").map { |layer| Wiring.layer(layer) }
        model = new(layers, name: config["name"]).with_trainable_from(config)
        config["build_input_shape"] && !model.built? ? model.build(config["build_input_shape"]) : model
      end

      def initialize(layers = [], **options)
        super(**options)
        @layers = []
        layers.each { |layer| add(layer) }
        self.trainable = false unless trainable?
      end

      def layers = @layers.dup

      # The first may be an Input, which builds the others as they come.
      def add(layer)
        layer = layer.node.layer if layer.is_a?(KerasTensor) && layer.node.layer.is_a?(Layers::InputLayer)
        invalid!("a Sequential takes layers, got #{brief(layer)}") unless layer.is_a?(Layer)
        return start(layer.output) if layer.is_a?(Layers::InputLayer)

        invalid!("two layers are named #{layer.name}") if @layers.any? { _1.name == layer.name }
        shape = layer.keras_state.declared_input_shape
        start(Keras.input(shape)) if shape && !@input && @layers.empty?
        @end &&= layer.call(@end)
        @layers << layer
        keras_state.trainer.compilation.unresolve if keras_state.trainer&.compiled?
        self
      end
      alias << add

      def build(input_shape) = wire_from(Keras.input(batch_shape: input_shape))

      def input = built? ? @input : refuse_unbuilt
      def output = input && @end
      def inputs = [input]
      def outputs = Dispatch::Structure.flatten(output)

      def call(inputs) = @layers.reduce(inputs) { |x, layer| layer.call(x) }

      def get_config
        layers = [*@input&.node&.layer, *@layers].map { |layer| Wiring.describe(layer) }
        {"name" => name, "trainable" => trainable?, "layers" => layers, "build_input_shape" => @input&.shape}.compact
      end

      # @api private
      def input_specs = [TensorSpec.new([nil, *input.shape.drop(1)], input.dtype, name: input.name)]

      private

      def output_names(_outputs) = [(@layers.last || self).name]

      def start(input)
        invalid!("an Input must come first") if @input || @layers.any?
        keras_state.construction.run(self) { wire_from(input) }
        @declared = true
        self
      end

      def wire_from(input)
        @end = @layers.reduce(input) { |x, layer| layer.call(x) }
        @input = input
        keras_state.build_specs = [TensorSpec.new(input.shape, input.dtype)]
        self
      end

      def build_from(specs)
        spec = specs.first
        wire_from(Keras.input(spec.shape.drop(1), dtype: spec.dtype == :string ? :string : :float))
      end

      # A shape that was only learned from the first call does not bind later ones.
      def accept_input(given)
        return Parts.conform(Parts.split(given, [@input.name], "the input").first, input_specs.first) if @declared

        super(Parts.naming_odd_row(Parts.lone(given)) { |rows| Native.convert(rows, nil) })
      end
    end
  end
end
