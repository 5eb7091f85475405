# frozen_string_literal: true

module TensorFlow
  module Keras
    module Operations
      # One op: its class in Keras, and its function here.
      class Entry
        # The parameters that Keras passes to an op's call. The others are settings, in its config.
        INPUTS = %i[x x1 x2 xs condition indices key operands variable constant_values].freeze

        # The Python module, the class in it, and the name of the function in Ops.
        attr_reader :home, :class_name, :function

        def initialize(home, class_name)
          @home = home
          @class_name = class_name
          @function = Tracking::Names.words(class_name).to_sym
          @method = Ops.singleton_class.instance_method(@function)
          @kinds = @method.parameters.to_h { |kind, name| [name, kind] }
        end

        def input_names = @kinds.keys & INPUTS
        def setting_names = @kinds.keys - INPUTS

        # Whether the parameter takes all remaining arguments.
        def rest?(name) = @kinds[name] == :rest

        # All arguments by name. `names` are those that the positions stand for.
        def bind(arguments, options, names = @kinds.keys)
          remaining = arguments.dup
          named = names.first(arguments.size).to_h do |name|
            [name, rest?(name) ? remaining.shift(remaining.size) : remaining.shift]
          end
          if remaining.any?
            raise ArgumentError, "#{function} takes at most #{names.size} arguments by position"
          end

          named.merge(options) do |name|
            raise ArgumentError, "#{name} is given both by position and by name"
          end
        end

        # Runs the function on values, given by name.
        def compute(named)
          positional = @kinds.keys.reject { |name| @kinds[name] == :key }
          arguments = positional.flat_map do |name|
            value = named.fetch(name) { raise ArgumentError, "#{function} needs #{name}" }
            rest?(name) ? value : [value]
          end
          @method.bind_call(Ops, *arguments, **named.except(*positional))
        end
      end
    end
  end
end
