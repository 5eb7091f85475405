# frozen_string_literal: true

require_relative "arguments"
require_relative "layer_config"
require_relative "recurrent_masks"

module TensorFlow
  module Keras
    module Saving
      # Makes a functional model's layers from its Keras config, and connects them.
      class WiringReader
        # Keywords that Python writes as null, and that a layer here does not take.
        MASK_KEYWORDS = %w[mask query_mask value_mask key_mask].freeze

        def initialize(config)
          @config = config
          described = config.fetch("layers").to_h { |layer| [layer.fetch("name"), layer] }
          @layers = described.transform_values { |layer| LayerConfig.read(layer) }
          described.each { |name, layer| RecurrentMasks.read(@layers[name], layer) }
          # By the layer's name, the flat outputs of each of its calls so far.
          @results = @layers.transform_values do |layer|
            layer.is_a?(Layers::InputLayer) ? [[layer.output]] : []
          end
          connect(described.transform_values { |layer| layer.fetch("inbound_nodes").dup })
        end

        # The model's inputs and its outputs.
        def ends = %w[input_layers output_layers].map { |side| resolve_end(@config[side]) }

        # In the order of the config.
        def layers = @layers.values

        private

        # `pending` has each layer's calls. That of a shared layer may have to wait for a layer that
        # is listed after it.
        def connect(pending)
          loop do
            pending.delete_if { |_, calls| calls.empty? }
            break if pending.empty?

            connected = pending.select { |name, calls| try_call(name, calls.first) }
            connected.each_value(&:shift)
            next if connected.any?

            names = pending.keys.first(5)
            raise DataLossError, "the inputs of #{names} are missing or form a circle"
          end
        end

        # false if one of its inputs does not exist yet.
        def try_call(name, call)
          call = Symbols.restore(call, call)
          arguments, options = catch(:not_yet) { resolve(call.values_at("args", "kwargs")) }
          return false unless arguments

          options = options.reject { |key, value| value.nil? && MASK_KEYWORDS.include?(key) }
          # The layer's `call` would move named inputs to their positions. They stay as they are,
          # since the order of the file's weights follows them.
          outputs = LayerCall.new(@layers[name]).wire(arguments, options.transform_keys(&:to_sym))
          @results[name] << Dispatch::Structure.flatten(outputs)
          true
        end

        def resolve(value)
          return value.map { |item| resolve(item) } if value.is_a?(Array)
          return value unless value.is_a?(Hash)

          case value["class_name"]
          when "__keras_tensor__"
            find(*value.dig("config", "keras_history")) || throw(:not_yet)
          when "__tuple__" then resolve(value.dig("config", "value"))
          else Arguments.read(value) || value.transform_values { |item| resolve(item) }
          end
        end

        def find(name, call, index) = @results.dig(name, call, index)

        # Keras counts a nested functional model's calls from 1 here.
        def resolve_end(side)
          return side.transform_values { |item| resolve_end(item) } if side.is_a?(Hash)
          return side.map { |item| resolve_end(item) } unless side.first.is_a?(String)

          name, call, index = side
          call = [call - 1, 0].max if @layers[name].is_a?(Functional)
          find(name, call, index) || raise(DataLossError, "no layer gives #{side}")
        end
      end
    end
  end
end
