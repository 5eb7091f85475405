# frozen_string_literal: true

module TensorFlow
  module Serving
    # Reads the signatures of a Formats::MetaGraph.
    module SignatureDefs
      # TensorFlow 1 adds this to the number of a reference's dtype.
      REFERENCE_OFFSET = 100

      class << self
        # Each Model::Signature, and the names of the tensors that it feeds and fetches.
        # Those with sparse or ragged tensors are left out.
        def plans(graph)
          plain = graph.signatures.select { |_, definition| plain?(definition) }
          plain.to_h { |name, definition| plan(name, definition) }
        end

        private

        # A sparse or ragged tensor has no name of its own.
        def plain?(definition)
          infos = definition[:inputs].values + definition[:outputs].values
          infos.all? { |info| info[:name] }
        end

        def plan(name, definition)
          sides = definition.values_at(:inputs, :outputs).map { |infos| infos.sort.to_h }
          inputs, outputs = sides.map { |infos| infos.map { |key, info| spec(key, info) } }
          tensor_names = sides.map { |infos| infos.values.map { |info| info[:name] } }
          defaults = parse_defaults(definition[:defaults], inputs)
          [Model::Signature.new(name, inputs, outputs, defaults:), tensor_names]
        end

        def spec(key, info)
          shape = Formats::MetaGraph.shape(info[:tensor_shape])
          TensorSpec.new(shape, info[:dtype] % REFERENCE_OFFSET, name: key)
        end

        def parse_defaults(stored, inputs)
          optional = inputs.select { |spec| stored.key?(spec.name) }
          optional.to_h { |spec| [spec.name, Tf::IO.parse_tensor(stored[spec.name], spec.dtype)] }
        end
      end
    end
  end
end
