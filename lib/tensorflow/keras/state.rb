# frozen_string_literal: true

require_relative "settings"

module TensorFlow
  module Keras
    # All that Keras keeps about one object: a layer, a loss, a callback and so on.
    class State < Tracking::State
      # Checks the settings that a constructor was given, and gives the owner its state.
      def self.configure(owner, given)
        settings = Settings.new(owner.class).checked(given)
        Declaration.of(owner.class).state_class.new(settings).attach_to(owner)
      end

      # The checked settings, by name.
      attr_reader :settings

      # The table of what a built-in class puts in a checkpoint beside its weights, by key. These
      # keys are in users' files, so they never change.
      attr_reader :checkpointed

      # Whatever else a built-in class keeps, by Symbol.
      attr_reader :extras

      def initialize(settings = {})
        super()
        @settings = settings
        @checkpointed = {}
        @extras = {}
      end

      # One setting.
      def [](name) = @settings[name]

      def declaration = Declaration.of(owner.class)

      # The table comes first, and keeps its keys where an instance variable has the same name.
      def children = @checkpointed.merge(Tracking::Tree.merge(super, @checkpointed))

      def as_json(options = nil) = @settings.as_json(options)
      def inspect = @settings.inspect

      private

      def initialize_copy(original)
        super
        @checkpointed = @checkpointed.dup
        @extras = @extras.dup
      end
    end
    private_constant :State
  end
end
