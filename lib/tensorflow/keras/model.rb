# frozen_string_literal: true

require_relative "training/training"
require_relative "summary"

module TensorFlow
  module Keras
    # Layers that train, predict and save as one. Subclass it and define `call`, or give it `inputs:` and `outputs:`.
    class Model < Layer
      include Training

      # @api private
      # With inputs and outputs, the result is a Functional.
      def self.new(*arguments, **options, &)
        equal?(Model) && (arguments.any? || options.key?(:inputs)) ? Functional.new(*arguments, **options) : super
      end

      def initialize(...)
        super
        keras_state.strategy = Thread.current[:tensorflow_strategy]
      end

      # Those that it holds itself, without the layers within them.
      def layers = direct_layers.uniq

      # One of `layers`, by its name or its place.
      def get_layer(name = nil, index: nil)
        found = index ? layers[index] : layers.find { |layer| layer.name == name.to_s }
        return found if found

        raise NotFoundError, "#{self.name} has no layer #{(index || name).inspect}; it has #{layers.map(&:name)}"
      end

      # Makes the weights, for inputs of this shape with its batch dimension.
      def build(_input_shape)
        keras_state.rehearses = true
        self
      end

      # Its layers are built by its first call, so only a call that came through counts.
      def built? = super && !keras_state.build_specs.nil?

      # Prints a table of the layers, their output shapes and their weights.
      def summary(io = $stdout) = io.puts(Summary.new(self, built_layers))

      # Writes Keras 3's own format, with the optimizer's state. The path ends in .keras.
      def save(filepath) = Archive.write(self, filepath)

      # The weights alone. The path ends in .weights.h5; `load_weights` also takes a .keras file.
      def save_weights(filepath) = Archive.write_weights(self, filepath)
      def load_weights(filepath) = Archive.read_weights(self, filepath).then { self }

      # Writes a SavedModel that takes any batch size.
      def export(filepath) = SavedModel.save(self, filepath)

      # @api private
      # Specs for the flat inputs, by name, with the batch left open.
      def input_specs
        refuse_unbuilt unless built?
        specs = keras_state.build_specs.first
        specs = Dispatch::Structure.flatten(specs).each_with_index.to_h { |spec, at| ["input_#{at}", spec] } unless specs.is_a?(Hash)
        specs.map { |key, spec| TensorSpec.new([nil, *spec.shape.drop(1)], spec.dtype, name: key) }
      end

      # @api private
      # Sets its own flag alone. Each layer has read its own, and may be thawed inside a frozen model.
      def with_trainable_from(config)
        own_settings[:trainable] = config.fetch("trainable", true) ? true : false
        self
      end

      private

      def built_layers = input_specs.then { layers }
      def pack_inputs(tensors) = Dispatch::Structure.pack(keras_state.build_specs.first, tensors)
      def refuse_unbuilt = raise(FailedPreconditionError, "#{name} is not built; give it an Input, or call it once")

      # Checkpoints have never held an optimizer that a subclass keeps in @optimizer, and they must still restore.
      def tracked
        held = super.reject { |name, value| name == "optimizer" && value.is_a?(Optimizers::Optimizer) }
        Holdings.merge(held, {"shuffler" => keras_state.shuffler, "optimizer" => optimizer}.compact)
      end

      # A restored optimizer takes its state when it is built, which a save cannot wait for.
      def before_save = (optimizer.build(trainable_weights) if built? && optimizer&.__send__(:restore_later))

      def output_names(outputs)
        return outputs.keys.map(&:to_s) if outputs.is_a?(Hash)

        Array.new(Dispatch::Structure.flatten(outputs).size) { |index| "output_#{index}" }
      end

      # The layers within it are built by a call on placeholders, once its own `build` has made them.
      def build_directly(shapes)
        super
        Invocation.rehearse(self, [TensorSpec.new(shapes.first)], {}) if keras_state.rehearses && !built?
        self
      end

      def serving_function
        Tf.function(input_signature: input_specs) { |*inputs| call(pack_inputs(inputs), training: false) }
      end
    end
  end
end
