# frozen_string_literal: true

require_relative "formats/export"
require_relative "formats/export_folder"
require_relative "module"

module TensorFlow
  # Exports functions and their variables as a SavedModel, which {TensorFlow.load_model} and Python
  # both read.
  module SavedModel
    class << self
      # Writes a SavedModel to the folder `export_dir`, and returns that folder's absolute path. The
      # folder must be new or empty, or hold a SavedModel, which is replaced.
      #
      # `signatures:` is a {Function} with an `input_signature:`, a {ConcreteFunction}, or a Hash of
      # them by name. Without it, `obj` is such a function, holds exactly one, or is a Keras model.
      #
      # @example
      #   double = Tf.function(input_signature: [Tf::TensorSpec.new([nil], :float)]) { |x| x * 2 }
      #   Tf::SavedModel.save(double, "double")
      #   Tf.load_model("double").predict(x: [1, 2]) # => {"output_0" => [2.0, 4.0]}
      def save(obj, export_dir, signatures: nil)
        signatures ||= only_function(obj)
        signatures = {serving_default: signatures} unless signatures.is_a?(Hash)
        folder = Formats::ExportFolder.new(export_dir)
        export = Dispatch::Scope.eagerly do
          traced = signatures.to_h { |key, function| [key.to_s, with_input_names(key, function)] }
          Formats::Export.new(traced)
        end
        folder.write(export.bytes, export.tensors)
        folder.path
      end

      private

      def function?(object) = object.is_a?(Function) || object.is_a?(ConcreteFunction)

      def only_function(object)
        return object if function?(object)

        served = Tracking::State.of(object).serving_function if object.is_a?(Module)
        return served if served

        held = object.instance_variables.map { |name| object.instance_variable_get(name) }
        found = held.select { |value| function?(value) }
        return found.first if found.one?

        raise InvalidArgumentError, "pass signatures:, as the object holds #{found.size} functions"
      end

      # A concrete function, and the names of its inputs.
      def with_input_names(key, function)
        if function.is_a?(ConcreteFunction)
          [function, function.input_specs.each_index.map { |index| "input_#{index}" }]
        elsif function.is_a?(Function) && function.input_names
          [function.concrete_function, function.input_names]
        else
          raise InvalidArgumentError, "signature #{key} must be a Tf.function with an " \
                                      "input_signature, or a concrete function"
        end
      end
    end
  end
end
