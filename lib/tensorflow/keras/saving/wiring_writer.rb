# frozen_string_literal: true

require_relative "arguments"
require_relative "layer_config"

module TensorFlow
  module Keras
    module Saving
      # Writes a functional model's layers and their connections, as its Keras config has them.
      class WiringWriter
        def initialize(model)
          @model = model
          @calls = State.of(model).topology.nodes.sort_by(&:serial).group_by(&:layer)
        end

        def config
          unless @model.inputs.all?(&:model_input?)
            raise UnimplementedError,
                  "#{@model.name} starts inside another model; give it Inputs of its own to save it"
          end

          layers = State.of(@model).direct_layers.uniq.map do |layer|
            {**LayerConfig.write(layer), "name" => layer.name, "inbound_nodes" => calls_of(layer)}
          end
          {"layers" => layers, "input_layers" => ends(@model.input),
           "output_layers" => ends(@model.output)}
        end

        private

        # The layer that makes the tensor, which of its calls does so, and which output of that call
        # it is.
        def place(wired)
          nodes = @calls.fetch(wired.node.layer, [wired.node])
          [wired.name, nodes.index { |node| node.equal?(wired.node) }, wired.index]
        end

        def calls_of(layer)
          return [] if layer.is_a?(Layers::InputLayer)

          @calls.fetch(layer, []).map do |node|
            call = {"args" => node.arguments, "kwargs" => node.options}
            marks = Declaration.built_in?(layer.class) ? {} : Symbols.marks(call)
            Dispatch::Structure.map(call) { |leaf| argument(leaf) }.merge(marks)
          end
        end

        def argument(leaf)
          return Arguments.write(leaf) unless leaf.is_a?(KerasTensor)

          dtype = Operations::Promotion.keras_name(leaf.dtype)
          config = {"shape" => leaf.shape, "dtype" => dtype, "keras_history" => place(leaf)}
          {"class_name" => "__keras_tensor__", "config" => config}
        end

        # Keras counts a nested functional model's calls from 1 here, and from 0 elsewhere.
        def ends(side)
          Dispatch::Structure.map(side) do |wired|
            name, call, index = place(wired)
            [name, wired.node.layer.is_a?(Functional) ? call + 1 : call, index]
          end
        end
      end
    end
  end
end
