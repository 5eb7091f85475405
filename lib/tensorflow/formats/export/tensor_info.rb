# frozen_string_literal: true

require_relative "../structured_writer"

module TensorFlow
  module Formats
    class Export
      # Says where an input or an output of a signature is in the flat graph.
      module TensorInfo
        class << self
          # The fields of a TensorInfo.
          def of(value)
            return {name: value.name, **dtype_and_shape(value)} if value.is_a?(Tensor)
            return sparse(value) if value.is_a?(SparseTensor)

            {composite_tensor: {type_spec: StructuredWriter.type_spec(value.type_spec),
                                components: value.components.map { |part| of(part) }}}
          end

          private

          def sparse(value)
            names = {values_tensor_name: value.values.name, indices_tensor_name: value.indices.name,
                     dense_shape_tensor_name: value.dense_shape.name}
            {coo_sparse: names, **dtype_and_shape(value)}
          end

          def dtype_and_shape(value)
            {dtype: StructuredWriter.dtype(value.dtype),
             tensor_shape: StructuredWriter.shape(value.shape)}
          end
        end
      end
    end
  end
end
