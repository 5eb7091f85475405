# frozen_string_literal: true

module TensorFlow
  module TensorMethods
    # Marshal and YAML for ragged and sparse tensors and their specs. A class lists what it stores
    # in `stored_fields`, and checks it again in `restore_fields`.
    module CompositeStorage
      # @api private
      def encode_with(coder)
        coder["version"], *fields = marshal_dump
        coder["fields"] = fields
      end

      # @api private
      def init_with(coder) = marshal_load([coder["version"], *coder["fields"]])

      private

      def marshal_dump = [Serialization::StoredTensor::VERSION, *stored_fields]

      def marshal_load(fields)
        Serialization::StoredTensor.check_version(fields, self.class.name)
        Dispatch::Scope.eagerly { restore_fields(*fields.drop(1)) }
      rescue InvalidArgumentError, ArgumentError => e
        raise DataLossError, "a stored #{self.class} is damaged: #{e.message}", cause: nil
      end
    end
  end
end
