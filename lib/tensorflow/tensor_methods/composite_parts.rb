# frozen_string_literal: true

module TensorFlow
  module TensorMethods
    # A ragged or sparse tensor with something other than tensors or specs for its components, as
    # in the key of a traced call.
    CompositeParts = Struct.new(:type_spec, :components) do
      include Dispatch::Structure::Composite

      def with_components(parts) = type_spec.with_components(parts)
    end
  end
end
