# frozen_string_literal: true

# Not active_job/arguments: loading that makes Rails 8.1 read the app's own serializers, which may not be listed yet.
require "active_job/serializers"

module TensorFlow
  # Lets a tensor be a job's argument. Queued payloads hold this class's name, so it can never change.
  class TensorSerializer < ::ActiveJob::Serializers::ObjectSerializer
    def klass = Tensor
    def serialize(tensor) = super(Serialization::StoredTensor.payload(tensor))
    def deserialize(payload) = Serialization::StoredTensor.from_payload(payload)

    ::ActiveJob::Serializers.add_serializers(self)
  end
end
