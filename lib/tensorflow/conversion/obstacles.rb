# frozen_string_literal: true

require_relative "../serving/signature_defs"
require_relative "trusted_ops"

module TensorFlow
  module Conversion
    # What keeps a model from running on LiteRT. Each method gives it in words, or nil.
    module Obstacles
      # These keep only their own signature from converting.
      WITHOUT_EFFECT = [*TrustedOps::READERS, "Assert", "CheckNumerics", "HashTableV2",
                        "LookupTableFindV2", "LookupTableSizeV2"].freeze

      class << self
        def of_signature(signature)
          specs = signature.inputs.values + signature.outputs.values
          return "Lite takes and gives no ragged or sparse tensors" unless signature.dense?

          text = specs.find { |spec| spec.dtype == :string }
          return "Lite takes and gives no strings, such as #{text.name.inspect}" if text

          shapeless = signature.inputs.values.find { |spec| spec.shape.nil? }
          "Lite needs to know the rank of the input #{shapeless.name.inspect}" if shapeless
        end

        # For the bytes of a .tflite file. It calls TensorFlow's op Erf "FlexErf".
        def of_ops(bytes)
          names = Native.lite_custom_ops(bytes).map { |name| name.delete_prefix("Flex") }
          "it needs ops that Lite lacks, at least for its dtypes: #{names.join(", ")}" if names.any?
        end

        def of_unchecked_values(bytes)
          names = Native.lite_unchecked_ops(bytes)
          "Lite may fail where its inputs' values go into #{names.join(" or ")}" if names.any?
        end

        # Conversion freezes the variables, so one signature that changes them spoils all.
        def of_graph(graph, signature)
          ops = ops_by_signature(graph)
          stateful = ops.values.reduce(:merge).filter_map { |op, has_state| op if has_state }
          effects = stateful - WITHOUT_EFFECT
          return "the model has state or effects, in #{effects.join(", ")}" if effects.any?

          others = ops.fetch(signature).keys - TrustedOps::ALL
          "Lite lacks these ops, or may answer otherwise: #{others.join(", ")}" if others.any?
        end

        private

        # For each of a signature's ops, whether it is stateful.
        def ops_by_signature(graph)
          Serving::SignatureDefs.plans(graph).to_h do |signature, (_feeds, fetches)|
            [signature.name, Native.reached_ops(graph.graph_def, fetches).to_h]
          end
        end
      end
    end
  end
end
