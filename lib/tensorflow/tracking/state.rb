# frozen_string_literal: true

require_relative "dump_version"
require_relative "names"
require_relative "tree"

module TensorFlow
  module Tracking
    # All that the gem keeps about one module, and the questions that saving and restoring ask of
    # it.
    #
    # It lives in a single instance variable of its owner. So the owner needs no helper methods, and
    # a subclass may use any other name. Layers, optimizers and checkpoints have subclasses of this.
    class State
      VARIABLE = :@__tensorflow_state__

      @recoveries = {}

      class << self
        # By class, a callable that makes the state of an object that has none: its `initialize`
        # did not call `super`, or version 1 of the gem dumped it with Marshal.
        attr_reader :recoveries

        def of(owner) = owner.instance_variable_get(VARIABLE) || recover(owner)

        # nil if it has none yet.
        def find(owner) = owner.instance_variable_get(VARIABLE)

        # The object's instance variables by name, apart from its state.
        def instance_variables_of(object)
          names = object.instance_variables - [VARIABLE]
          names.to_h { |name| [name, object.instance_variable_get(name)] }
        end

        private

        # A plain module may be frozen, and has nothing to keep, so its state is not attached.
        def recover(owner)
          _, recovery = State.recoveries.find { |kind, _| owner.is_a?(kind) }
          recovery ? recovery.call(owner) : State.new(owner)
        end
      end

      attr_reader :owner
      attr_accessor :name

      # The rest of a restore, which runs once the owner has made its variables.
      attr_accessor :deferred_restore

      def initialize(owner = nil)
        @dump_version = DumpVersion::CURRENT
        @owner = owner
      end

      def attach_to(owner)
        @owner = owner
        owner.instance_variable_set(VARIABLE, self)
      end

      # What a checkpoint finds in the owner, by key.
      def children
        State.instance_variables_of(owner).transform_keys { |name| name.name.delete_prefix("@") }
      end

      # What an export finds in the owner, by key.
      def exported_children = children

      # Whether the owner makes its variables later. It then calls `variables_made`.
      def variables_pending? = false

      # A restore that succeeds clears `deferred_restore` itself. One that fails stays, and fails
      # again the next time.
      def variables_made
        Concurrency::Exclusive.run { @deferred_restore&.call } if @deferred_restore
      end

      # A chance to make the variables that a checkpoint has to hold.
      def before_save = nil

      # What it holds that version 1 of the gem left out of a checkpoint.
      def unsaved_by_version1
        held = [children]
        Tree.records_in(held) + Tree.containers_in(held).grep(Hash).flat_map { Tree.hidden_in(_1) }
      end

      # The variables whose keys are only their places in a list.
      def saved_by_position = []

      # What an export serves when it is given no signatures, or nil.
      def serving_function = nil

      # ActiveSupport's `to_json` follows instance variables, and would go round through the owner.
      def as_json(_options = nil) = {"name" => name}

      def inspect = "#<#{self.class}>"
    end
  end
end
