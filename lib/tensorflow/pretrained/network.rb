# frozen_string_literal: true

require_relative "wiring"

module TensorFlow
  module Pretrained
    # An architecture, built as a Keras model with a checkpoint's weights.
    class Network
      # What the first BERTs call a layer norm's weights.
      OLD_NAMES = {"LayerNorm.weight" => "LayerNorm.gamma",
                   "LayerNorm.bias" => "LayerNorm.beta"}.freeze

      attr_reader :keras

      # The block gets the Wiring, and gives the Keras model.
      def initialize(architecture, checkpoint, new_head:)
        @architecture = architecture
        @folder = checkpoint.folder
        @new_head = new_head
        @stored = checkpoint.take_tensors
        # A config that asks for more layers than the file has is refused at the first of them.
        @wiring = Wiring.new { |name| stored(name) }
        @keras = yield @wiring
        @wiring.assign
        @stored = nil
      end

      # The present weights, all of one moment. Without a head they are stored without the prefix.
      def tensors(head:)
        all = Concurrency::Exclusive.run { Dispatch::Scope.eagerly { @wiring.tensors } }
        head ? all : all.transform_keys { |name| without_prefix(name) }
      end

      private

      # nil for a weight that a new head starts afresh.
      def stored(name)
        return if @new_head && within?(name, [@architecture::LAST_LAYER])

        found = @stored.values_at(*spellings(name)).compact.first
        return found if found || (@new_head && within?(name, @architecture::HEAD))

        raise DataLossError, "#{@folder} lacks the weight #{name}"
      end

      def within?(name, layers) = layers.any? { |layer| name.start_with?("#{layer}.") }
      def without_prefix(name) = name.delete_prefix("#{@architecture::PREFIX}.")

      def spellings(name)
        names = [name, without_prefix(name)]
        names + names.map { |one| one.sub(/LayerNorm\.(weight|bias)\z/, OLD_NAMES) }
      end
    end
    private_constant :Network
  end
end
