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
      # In Python, the loaded object has the variables of `obj` under their names, and the default
      # signature's function as `serve`.
      #
      # @example
      #   double = Tf.function(input_signature: [Tf::TensorSpec.new([nil], :float)]) { |x| x * 2 }
      #   Tf::SavedModel.save(double, "double")
      #   Tf.load_model("double").predict(x: [1, 2]) # => {"output_0" => [2.0, 4.0]}
      def save(obj, export_dir, signatures: nil)
        signatures ||= only_function(obj)
        signatures = {serving_default: signatures} unless signatures.is_a?(Hash)
        folder = Formats::ExportFolder.new(export_dir)
        Dispatch::Scope.eagerly do
          export = Formats::Export.new(obj, signatures.transform_keys(&:to_s))
          folder.write(export.bytes, export.tensors)
        end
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
    end
  end
end
