# frozen_string_literal: true

require_relative "../holdings"

module TensorFlow
  module Keras
    # What a layer held before its `build`. Going back drops the weights and layers that came since, and nothing else.
    class Snapshot
      # What a checkpoint would have found in the layer.
      attr_reader :tracked

      def initialize(layer)
        @layer = layer
        @tracked = layer.__send__(:tracked)
        @restore_later = layer.__send__(:restore_later)
        @values = held
        state = layer.keras_state
        collections = Holdings.within([state.weights, state.penalties, @values])
        @contents = collections.select { |item| changeable?(item) }.map { |item| [item, item.dup] }
      end

      def go_back
        held.each { |name, value| reset(name) if Holdings.state?(value) }
        @contents.each { |collection, before| refill(collection, before) if Holdings.state?(collection) }
        @layer.keras_state.build_specs = nil
        # The weights that a deferred restore may have filled are gone, so it has to run again.
        @layer.__send__(:restore_later=, @restore_later) unless @layer.__send__(:restore_later)
      end

      private

      def held = Holdings.of(@layer).except(:@restore_later)
      def changeable?(item) = Holdings.collection?(item) && !item.frozen?

      def reset(name)
        @values.key?(name) ? @layer.instance_variable_set(name, @values[name]) : @layer.remove_instance_variable(name)
      end

      def refill(collection, before)
        return collection.replace(before) unless collection.is_a?(Struct)

        before.each_pair { |member, value| collection[member] = value }
      end
    end
    private_constant :Snapshot
  end
end
