# frozen_string_literal: true

require_relative "misplaced_names"

module TensorFlow
  module Functions
    # The means to fill a public namespace with functions that take their arguments as Python's do.
    module Namespace
      include Dispatch::Support
      include MisplacedNames

      private

      # Defines a function with these parameters for each `name => op`, where Python adds nothing to the op.
      def define_ops(parameters, table)
        source = table.map { |name, type| "def self.#{name}(#{parameters}) = op(:#{type}, #{parameters})" }
        module_eval(source.join("\n"), __FILE__, __LINE__)
      end

      # Defines aliases that leave the other namespace unloaded until one is called.
      def forward(namespace, *names, **renamed)
        targets = names.to_h { [_1, _1] }.merge(renamed)
        source = targets.map { |from, to| "def self.#{from}(...) = Tf::#{namespace}.#{to}(...)" }
        module_eval(source.join("\n"), __FILE__, __LINE__)
      end

      # Runs the block, and lets each function that it defines take any parameter by position or by name, and `name:`.
      def functions
        before = singleton_class.public_instance_methods(false)
        yield
        added = singleton_class.public_instance_methods(false) - before
        singleton_class.prepend(PythonArguments.new(added.map { |name| singleton_class.instance_method(name) }))
      end

      # An Array of things, from an Array or from the rows of a tensor.
      def list(values, name)
        return values if values.is_a?(Array)

        tensor?(values) ? Tf.unstack(values) : invalid!("#{name} must be an Array of tensors, got #{brief(values)}")
      end

      # An Array class whose items also have names, as in Python's named tuples.
      def results(*names)
        Class.new(Array) { names.each_with_index { |name, index| define_method(name) { self[index] } } }
      end
    end
  end
end
