# frozen_string_literal: true

require_relative "tracking/tree"

module TensorFlow
  # A named tree of variables. Whatever its instance variables hold is found: variables, other modules, and Arrays
  # and Hashes of them.
  class Module
    def initialize(name: nil)
      @name = name&.to_s
    end

    def name = @name || Tracking::Tree.snake_case(self.class)

    # Its own first, and then those of the modules within it.
    def variables = Tracking::Tree.walk(self).keys.grep(Variable)
    def trainable_variables = variables.select(&:trainable?)
    def non_trainable_variables = variables.reject(&trainable_variables.to_h { [_1, true] })
    def submodules = Tracking::Tree.walk(self).keys.drop(1).grep(Module)

    def inspect = "#<#{self.class} #{name.inspect} variables=#{variables.size}>"

    private

    # What a checkpoint finds in it, by name.
    def tracked = instance_variables.to_h { |ivar| [ivar.name.delete_prefix("@"), instance_variable_get(ivar)] }

    # A module that makes its variables late says so here, and calls `variables_made` afterwards.
    def variables_pending? = false

    def before_save = nil

    # For Omissions: what it holds that earlier versions of the gem did not save, and the variables whose keys are
    # only their places in a list.
    def once_unsaved = []
    def saved_by_position = []

    # A restore that succeeds clears `restore_later` itself. One that fails stays, and fails again the next time.
    def variables_made
      Concurrency::Exclusive.run { @restore_later&.call } if @restore_later
    end

    attr_accessor :restore_later
  end
end
