# frozen_string_literal: true

require_relative "../formats/composite_specs"
require_relative "../formats/structured_value"

module TensorFlow
  module Serving
    # Reads the signatures of a Formats::MetaGraph.
    module SignatureDefs
      # TensorFlow 1 adds this to the number of a reference's dtype.
      REFERENCE_OFFSET = 100
      SPARSE_PARTS = %i[indices_tensor_name values_tensor_name dense_shape_tensor_name].freeze

      class << self
        # Each Model::Signature, and the names of the tensors that it feeds and fetches. Those with
        # other composites than ragged and sparse tensors are left out.
        def plans(graph) = graph.signatures.filter_map { |name, fields| plan(name, fields) }.to_h

        private

        def plan(name, definition)
          sides = definition.values_at(:inputs, :outputs).map { |infos| infos.sort.to_h }
          inputs, outputs = sides.map { |infos| infos.map { |key, info| spec(key, info) } }
          return unless inputs.all? && outputs.all?

          names = sides.map { |infos| infos.values.flat_map { |info| tensor_names(info) } }
          defaults = parse_defaults(definition[:defaults], inputs)
          [Model::Signature.new(name, inputs, outputs, defaults:), names]
        end

        def spec(name, info)
          return composite_spec(name, info[:composite_tensor]) if info[:composite_tensor]

          kind = info[:name] ? TensorSpec : (Tf::SparseTensorSpec if info[:coo_sparse])
          shape = Formats::MetaGraph.shape(info[:tensor_shape])
          kind&.new(shape, info[:dtype] % REFERENCE_OFFSET, name:)
        end

        def composite_spec(name, composite)
          type_spec_value = composite[:type_spec] || {}
          bytes = Native.encode_proto(:StructuredValue, type_spec_value:)
          spec = Formats::CompositeSpecs.from(Formats::StructuredValue.read(bytes), name)
          return spec if spec.nil? || spec.components.size == composite[:components].size

          raise DataLossError, "the signature's #{name.inspect} lacks some of its tensors"
        end

        # In the order of the components.
        def tensor_names(info)
          return [info[:name]] if info[:name]
          return info[:coo_sparse].values_at(*SPARSE_PARTS) if info[:coo_sparse]

          info[:composite_tensor][:components].map { |component| component[:name].to_s }
        end

        def parse_defaults(stored, inputs)
          optional = inputs.grep(TensorSpec).select { |spec| stored.key?(spec.name) }
          optional.to_h { |spec| [spec.name, Tf::IO.parse_tensor(stored[spec.name], spec.dtype)] }
        end
      end
    end
  end
end
