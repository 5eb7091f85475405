# frozen_string_literal: true

require_relative "model_state"

module TensorFlow
  module Keras
    # All that Keras keeps about a Sequential.
    class SequentialState < ModelState
      # The KerasTensors at its two ends, once it is built.
      attr_accessor :input, :last_output
      # Whether the input came from an Input. A shape that was only learned from the first call does
      # not bind later ones.
      attr_accessor :input_declared

      def initialize(settings)
        super
        checkpointed["layers"] = []
      end

      def layers = checkpointed["layers"]

      # The FeatureSpace that it starts with, or nil. With one, its input is a Hash.
      def space = space_of(layers.first)

      def add(layer)
        if layers.any? { |other| other.name == layer.name }
          raise InvalidArgumentError, "two layers are named #{layer.name}"
        end

        shape = State.of(layer).declared_input_shape
        declare_input(Keras.input(shape)) if shape && empty?
        start_from(State.of(space_of(layer))) if space_of(layer)
        @last_output &&= layer.call(@last_output)
        layers << layer
        compilation&.unresolve
        self.classes = nil
      end

      def declare_input(input)
        raise InvalidArgumentError, "an Input must come first" unless empty?

        # A subclass's `build` may add the Input.
        construction.running_here? ? wire_from(input) : construction.run(self) { wire_from(input) }
        @input_declared = true
      end

      # Builds the layers by calling each on the output of the one before.
      def wire_from(input)
        @last_output = layers.reduce(input) { |x, layer| layer.call(x) }
        @input = input
        @input_specs = nil
        self.build_specs = [LayerState.specs_of(input)]
      end

      def input_specs
        require_built
        return State.of(space).specs if space

        @input_specs ||= [Parts.any_batch(@input, @input.name)]
      end

      # Python builds a Sequential only from this.
      def file_entries
        owner.built? && !space ? {"build_config" => {"input_shape" => @input.shape}} : {}
      end

      def record_specs = @input_declared && !space ? input_specs : super

      def output_names(_outputs) = [(layers.last || owner).name]

      def accept_input(given)
        return State.of(space).accept_input(given) if space

        given = RecordSource.read(given, record_specs) if RecordSource.rows?(given)
        return super(Parts.rows_to_tensor(Parts.unwrap(given))) unless @input_declared

        value, = Parts.split(given, [@input.name], "the input")
        Parts.conform(value, input_specs.first)
      end

      private

      def empty? = @input.nil? && layers.empty?

      def space_of(layer)
        return State.of(layer).space if layer.is_a?(Sequential)

        layer if layer.is_a?(FeatureSpace)
      end

      # One that is not adapted yet has no width, so the first call builds the model.
      def start_from(space_state)
        Backend.invalid!("a FeatureSpace must come first, without an Input") unless empty?

        declare_input(space_state.new_inputs) if space_state.adapted?
      end

      def build_for(specs)
        return wire_from(State.of(space).new_inputs) if space

        spec = specs.first
        wire_from(Keras.input(spec.shape.drop(1), dtype: spec.dtype == :string ? :string : :float))
      end
    end
    private_constant :SequentialState
  end
end
