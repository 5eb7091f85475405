# frozen_string_literal: true

module TensorFlow
  module Keras
    module Building
      # What a layer held before its `build`. Rolling back drops the weights and layers that came
      # since, and nothing else.
      class Snapshot
        # What the layer's state answered then.
        attr_reader :children, :held

        def initialize(state)
          @state = state
          @layer = state.owner
          @children = state.children
          @held = state.held
          @deferred_restore = state.deferred_restore
          @values = State.instance_variables_of(@layer)
          tables = [state.weights, state.penalties, state.checkpointed, state.extras]
          changeable = Tracking::Tree.containers_in(tables + @values.values).reject(&:frozen?)
          @contents = changeable.map { |container| [container, container.dup] }
        end

        def roll_back
          State.instance_variables_of(@layer).each do |name, value|
            reset(name) if Tracking::Tree.holds_state?(value)
          end
          @contents.each do |container, before|
            refill(container, before) if Tracking::Tree.holds_state?(container)
          end
          @state.build_specs = nil
          # The weights that a deferred restore may have filled are gone, so it has to run again.
          @state.deferred_restore ||= @deferred_restore
        end

        private

        def reset(name)
          return @layer.remove_instance_variable(name) unless @values.key?(name)

          @layer.instance_variable_set(name, @values[name])
        end

        def refill(container, before)
          return container.replace(before) unless container.is_a?(Struct)

          before.each_pair { |member, value| container[member] = value }
        end
      end
    end
  end
end
