# frozen_string_literal: true

require_relative "formats/export"
require_relative "formats/export_folder"
require_relative "module"

module TensorFlow
  # Python's tf.saved_model. `Tf.load_model` reads what this writes.
  module SavedModel
    class << self
      # `signatures:` is a Tf.function with an input_signature, a concrete function, or a Hash of them by name.
      # Without it, the object is itself such a function, holds exactly one, or is a Keras model.
      def save(obj, export_dir, signatures: nil)
        signatures ||= only_function(obj)
        signatures = {serving_default: signatures} unless signatures.is_a?(Hash)
        folder = Formats::ExportFolder.new(export_dir)
        export = Dispatch::Scope.eagerly { Formats::Export.new(signatures.to_h { |key, function| [key.to_s, concrete(key, function)] }) }
        folder.write(export.bytes, export.tensors)
        folder.path
      end

      private

      def function?(object) = object.is_a?(Function) || object.is_a?(ConcreteFunction)

      def only_function(object)
        return object if function?(object)
        return object.__send__(:serving_function) if object.respond_to?(:serving_function, true)

        found = object.instance_variables.map { object.instance_variable_get(_1) }.select { function?(_1) }
        return found.first if found.one?

        raise InvalidArgumentError, "pass signatures:, as the object holds #{found.size} functions"
      end

      def concrete(key, function)
        return [function, function.input_specs.each_index.map { "input_#{_1}" }] if function.is_a?(ConcreteFunction)
        return [function.concrete_function, function.input_names] if function.is_a?(Function) && function.input_names

        raise InvalidArgumentError,
              "signature #{key} must be a Tf.function with an input_signature, or a concrete function"
      end
    end
  end
end
