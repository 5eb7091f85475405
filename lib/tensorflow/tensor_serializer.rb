# frozen_string_literal: true

# Not active_job/arguments: loading that makes Rails 8.1 read the app's own serializers, which may
# not be listed yet.
require "active_job/serializers"

module TensorFlow
  # Lets a tensor be an argument of an Active Job. It registers itself where Active Job is loaded.
  # Queued payloads hold this class's name, so that can never change.
  class TensorSerializer < ::ActiveJob::Serializers::ObjectSerializer
    # The class that it serializes.
    def klass = Tensor

    # A Hash of the tensor's dtype, shape and elements, which JSON can hold.
    def serialize(tensor) = super(Serialization::StoredTensor.payload(tensor))

    # The tensor that {#serialize} was given.
    def deserialize(payload) = Serialization::StoredTensor.from_payload(payload)

    ::ActiveJob::Serializers.add_serializers(self)
  end
end
