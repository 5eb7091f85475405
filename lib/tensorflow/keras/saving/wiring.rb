# frozen_string_literal: true

require_relative "shared_layers"

module TensorFlow
  module Keras
    # A functional model's layers and their connections, to and from its Keras config.
    class Wiring
      MODELS = {"Sequential" => Sequential, "Functional" => Functional, "Model" => Functional}.freeze
      # Keywords that Python writes at their defaults, and that a layer here does not take.
      IDLE_KEYWORDS = %w[mask query_mask value_mask key_mask].freeze

      class << self
        def describe(layer)
          described = Catalog.describe(layer)
          # Python builds a Sequential only from this.
          described["build_config"] = {"input_shape" => layer.input.shape} if layer.is_a?(Sequential) && layer.built?
          return described unless layer.is_a?(Functional)

          described.merge("module" => "keras.src.models.functional", "registered_name" => "Functional")
        end

        def layer(described)
          model = MODELS[described["class_name"]] if described.fetch("module", "keras").to_s.start_with?("keras")
          SharedLayers.find_or_make(described) do
            model ? model.from_config(described.fetch("config")) : Layers.get(described)
          end
        rescue NotFoundError => e
          name = described.dig("config", "name")
          raise UnimplementedError, "layer #{name.inspect} cannot be loaded: #{e.message}", cause: nil
        end

        def dump(model, topology)
          unless model.inputs.all? { _1.node.layer.is_a?(Layers::InputLayer) }
            raise UnimplementedError, "#{model.name} starts inside another model; give it Inputs of its own to save it"
          end

          calls = topology.nodes.sort_by(&:serial).group_by(&:layer)
          layers = model.layers.map do |layer|
            {**describe(layer), "name" => layer.name, "inbound_nodes" => inbound(layer, calls)}
          end
          {"layers" => layers, "input_layers" => ends(model.input, calls), "output_layers" => ends(model.output, calls)}
        end

        private

        # The layer that makes the tensor, which of its calls does so, and which output of that call it is.
        def place(wired, calls)
          nodes = calls.fetch(wired.node.layer, [wired.node])
          [wired.name, nodes.index { |node| node.equal?(wired.node) }, wired.index]
        end

        def inbound(layer, calls)
          return [] if layer.is_a?(Layers::InputLayer)

          calls.fetch(layer, []).map do |node|
            arguments, options = Dispatch::Structure.map([node.arguments, node.options]) { |leaf| argument(leaf, calls) }
            {"args" => arguments, "kwargs" => options}
          end
        end

        def argument(leaf, calls)
          return Catalog.dump(leaf) unless leaf.is_a?(KerasTensor)

          config = {"shape" => leaf.shape, "dtype" => "float32", "keras_history" => place(leaf, calls)}
          {"class_name" => "__keras_tensor__", "config" => config}
        end

        # Keras counts a nested functional model's calls from 1 here, and from 0 elsewhere.
        def ends(side, calls)
          Dispatch::Structure.map(side) do |wired|
            name, call, index = place(wired, calls)
            [name, wired.node.layer.is_a?(Functional) ? call + 1 : call, index]
          end
        end
      end

      def initialize(config)
        @config = config
        @layers = config.fetch("layers").to_h { |described| [described.fetch("name"), Wiring.layer(described)] }
        @results = @layers.transform_values { |layer| layer.is_a?(Layers::InputLayer) ? [[layer.output]] : [] }
        connect(config.fetch("layers").to_h { |described| [described["name"], described.fetch("inbound_nodes").dup] })
      end

      def ends = @config.values_at("input_layers", "output_layers").map { |side| resolve_end(side) }

      private

      # A shared layer may have to wait for one that is listed after it.
      def connect(pending)
        until pending.delete_if { |_, nodes| nodes.empty? }.empty?
          connected = pending.count { |name, nodes| try(name, nodes.first) && nodes.shift }
          raise DataLossError, "the inputs of #{pending.keys.first(5)} are missing or form a circle" if connected.zero?
        end
      end

      def try(name, node)
        arguments, options = catch(:unready) { revive(node.values_at("args", "kwargs")) }
        return false unless arguments

        options = options.reject { |key, value| value.nil? && IDLE_KEYWORDS.include?(key) }.transform_keys(&:to_sym)
        # `call` would put keywords in their positions. They stay, since the order of the file's weights follows them.
        @results[name] << Dispatch::Structure.flatten(@layers[name].__send__(:wire_call, arguments, options))
      end

      def revive(value)
        return value.map { |item| revive(item) } if value.is_a?(Array)
        return value unless value.is_a?(Hash)

        case value["class_name"]
        when "__keras_tensor__" then find(*value.dig("config", "keras_history")) || throw(:unready)
        when "__tuple__" then revive(value.dig("config", "value"))
        else value.transform_values { |item| revive(item) }
        end
      end

      def find(name, call, index) = @results.dig(name, call, index)

      def resolve_end(side)
        return side.transform_values { |item| resolve_end(item) } if side.is_a?(Hash)
        return side.map { |item| resolve_end(item) } unless side.first.is_a?(String)

        name, call, index = side
        call = [call - 1, 0].max if @layers[name].is_a?(Functional)
        find(name, call, index) or raise DataLossError, "no layer gives #{side}"
      end
    end
    private_constant :Wiring
  end
end
