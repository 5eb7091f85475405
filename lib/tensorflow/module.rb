# frozen_string_literal: true

require_relative "tracking/state"

module TensorFlow
  # A named tree of variables. It finds what its instance variables hold: variables, other modules,
  # and Arrays, Hashes, Structs and Sets of them.
  #
  # @example
  #   counter = Class.new(Tf::Module) do
  #     def initialize
  #       super(name: "counter")
  #       @count = Tf::Variable.new(0)
  #     end
  #   end
  #   counter.new.variables.size # => 1
  class Module
    # Without `name:`, it is named after its class.
    def initialize(name: nil)
      state = Tracking::State.find(self) || Tracking::State.new.attach_to(self)
      state.name = name&.to_s
    end

    # The name that it was given, or else its class's in snake case. A subclass may also keep a
    # String or a Symbol in `@name`.
    def name
      return @name if @name in String | Symbol

      Tracking::State.find(self)&.name || Tracking::Names.snake_case(self.class)
    end

    # Its own variables first, and then those of the modules within it.
    def variables = Tracking::Tree.walk(self).keys.grep(Variable)

    # Those of `variables` that an optimizer should change.
    def trainable_variables = variables.select(&:trainable?)

    # The rest of `variables`.
    def non_trainable_variables = variables - trainable_variables

    # The modules within it, at any depth.
    def submodules = Tracking::Tree.walk(self).keys.drop(1).grep(Module)

    # Its class, its name and the number of its variables.
    def inspect = "#<#{self.class} #{name.inspect} variables=#{variables.size}>"

    private

    def initialize_copy(original)
      super
      Tracking::State.find(original)&.dup&.attach_to(self)
    end
  end
end
