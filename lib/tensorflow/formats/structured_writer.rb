# frozen_string_literal: true

require_relative "bundle"
require_relative "structured_value"

module TensorFlow
  module Formats
    # Writes StructuredValues: the Python values by which a SavedModel says what a function takes
    # and gives. An Array is a list, and a Hash with String keys a dict.
    module StructuredWriter
      Tuple = Struct.new(:items)
      NamedTuple = Struct.new(:name, :items)

      class << self
        def encode(value) = Native.encode_proto(:StructuredValue, fields(value))

        # The fields of a TensorShapeProto.
        def shape(sizes)
          sizes ? {dim: sizes.map { |size| {size: size || -1} }} : {unknown_rank: true}
        end

        # The number of a dtype.
        def dtype(name) = Bundle::DTYPE_CODES.fetch(name)

        # The fields of a TypeSpecProto, for the spec of a ragged or a sparse tensor.
        def type_spec(spec)
          ragged = spec.is_a?(RaggedTensorSpec)
          state = [{tensor_shape_value: shape(spec.shape)}, dtype_value(spec.dtype)]
          state.push({int64_value: spec.ragged_rank}, dtype_value(spec.row_splits_dtype)) if ragged
          {type_spec_class: StructuredValue::TypeSpec::KINDS.key(ragged ? :ragged : :sparse),
           type_spec_class_name: ragged ? "RaggedTensorSpec" : "SparseTensorSpec",
           type_state: {tuple_value: {values: state}}, num_flat_components: spec.components.size}
        end

        private

        def dtype_value(name) = {tensor_dtype_value: dtype(name)}

        def fields(value)
          case value
          when nil then {none_value: ""}
          when String then {string_value: value}
          when TensorSpec then {tensor_spec_value: tensor_spec(value)}
          when Dispatch::Structure::Composite then {type_spec_value: type_spec(value)}
          when Array then {list_value: {values: in_order(value)}}
          when Tuple then {tuple_value: {values: in_order(value.items)}}
          when Hash then {dict_value: {fields: by_name(value)}}
          else {named_tuple_value: {name: value.name, values: by_name(value.items)}}
          end
        end

        def in_order(items) = items.map { |item| fields(item) }
        def by_name(items) = items.transform_values { |item| fields(item) }

        def tensor_spec(spec)
          {name: spec.name.to_s, shape: shape(spec.shape), dtype: dtype(spec.dtype)}
        end
      end
    end
  end
end
