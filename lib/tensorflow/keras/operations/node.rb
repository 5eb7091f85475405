# frozen_string_literal: true

require_relative "../layer"

module TensorFlow
  module Keras
    module Operations
      # An op in a functional model. It is a layer without weights, but not one of `layers`.
      class Node < Layer
        # Inputs reach the op as they are. A layer would turn numbers into tensors, and floats into
        # float32.
        class NodeState < LayerState
          def accept_input(argument) = argument
          def entry = Table.find(*extras[:op])

          def file_entries
            home, class_name = extras[:op]
            {"module" => home, "class_name" => class_name, "registered_name" => class_name}
          end
        end

        Declaration.write(self) { state_class NodeState }

        # From its description in a file. Early releases have the name only outside the config.
        def self.read(described)
          entry = Table.find(described["module"], described["class_name"])
          settings = described.fetch("config").except("name").transform_keys(&:to_sym)
          policy = settings[:dtype]
          settings[:dtype] = policy.dig("config", "name") if policy.is_a?(Hash)
          # A later Keras adds options, which are harmless while they are off.
          unknown, = settings.except(*entry.setting_names).find { |_, value| value }
          raise NotFoundError, "#{Ops}.#{entry.function} has no option #{unknown}:" if unknown

          new(entry, settings.slice(*entry.setting_names), name: described["name"])
        end

        def initialize(entry, settings, name: nil)
          super(name: name || LayerState.numbered_name(entry.function.name))
          State.of(self).extras.update(op: [entry.home, entry.class_name], settings:)
        end

        def call(*inputs, **options)
          state = State.of(self)
          entry = state.entry
          named = entry.bind(inputs, options.except(:training), entry.input_names)
          entry.compute(state.extras[:settings].merge(named))
        end

        def get_config = {"name" => name, **State.of(self).extras[:settings].transform_keys(&:name)}
      end
    end
  end
end
