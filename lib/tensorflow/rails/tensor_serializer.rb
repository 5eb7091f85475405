# frozen_string_literal: true

require "active_job/arguments"
require "active_job/serializers"

module TensorFlow
  # Lets a tensor be a job's argument. Queued payloads hold this class's name, so it can never change.
  class TensorSerializer < ::ActiveJob::Serializers::ObjectSerializer
    KEYS = %w[version dtype shape data].freeze
    private_constant :KEYS

    def klass = Tensor

    def serialize(tensor)
      *head, data = StoredTensor.fields(tensor)
      super(KEYS.zip([*head, Nest.map(data) { |bytes| [bytes].pack("m0") }]).to_h)
    end

    def deserialize(payload)
      *head, data = payload.values_at(*KEYS)
      StoredTensor.check_version(head, "tensor")
      StoredTensor.build([*head, Nest.map(data) { |text| decode(text) }])
    end

    private

    def decode(text)
      String.try_convert(text)&.unpack1("m0") or raise ArgumentError
    rescue ArgumentError
      raise DataLossError, "a stored tensor is damaged: its data is not Base64", cause: nil
    end

    ::ActiveJob::Serializers.add_serializers(self)
  end
end
