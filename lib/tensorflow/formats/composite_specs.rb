# frozen_string_literal: true

module TensorFlow
  module Formats
    # The specs of ragged and sparse tensors that a SavedModel describes.
    module CompositeSpecs
      # The one for a StructuredValue::TypeSpec, or nil if that is of another kind.
      def self.from(type_spec, name = nil)
        shape, dtype, ragged_rank, row_splits_dtype = type_spec.state
        case type_spec.kind
        when :sparse then Tf::SparseTensorSpec.new(shape, dtype, name:)
        when :ragged
          Tf::RaggedTensorSpec.new(shape, dtype, ragged_rank:, row_splits_dtype:, name:)
        end
      end
    end
  end
end
