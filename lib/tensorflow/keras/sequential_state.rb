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

      def add(layer)
        if layers.any? { |other| other.name == layer.name }
          raise InvalidArgumentError, "two layers are named #{layer.name}"
        end

        shape = State.of(layer).declared_input_shape
        declare_input(Keras.input(shape)) if shape && empty?
        @last_output &&= layer.call(@last_output)
        layers << layer
        compilation&.unresolve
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
        self.build_specs = [TensorSpec.new(input.shape, input.dtype)]
      end

      def input_specs
        require_built
        @input_specs ||= [Parts.any_batch(@input, @input.name)]
      end

      # Python builds a Sequential only from this.
      def file_entries = owner.built? ? {"build_config" => {"input_shape" => @input.shape}} : {}

      def output_names(_outputs) = [(layers.last || owner).name]

      def accept_input(given)
        return super(Parts.rows_to_tensor(Parts.unwrap(given))) unless @input_declared

        value, = Parts.split(given, [@input.name], "the input")
        Parts.conform(value, input_specs.first)
      end

      private

      def empty? = @input.nil? && layers.empty?

      def build_for(specs)
        spec = specs.first
        wire_from(Keras.input(spec.shape.drop(1), dtype: spec.dtype == :string ? :string : :float))
      end
    end
    private_constant :SequentialState
  end
end
