# frozen_string_literal: true

require_relative "misplaced_names"
require_relative "stand_ins"

module TensorFlow
  module Functions
    # What a public namespace, such as Math, is extended with to write its functions.
    module Namespace
      include Dispatch::Support
      include MisplacedNames

      private

      # Runs the block. Each function that it defines then takes any parameter by position or by
      # name, and also `name:`.
      def functions(&) = singleton_class.prepend(PythonArguments.new.wrap(functions_defined_by(&)))

      # As `functions`, but compiles their wrappers at first use, which shortens `require`.
      def functions_wrapped_later(&)
        added = functions_defined_by(&)
        wrappers = PythonArguments.new
        stand_ins = StandIns.new(added.map(&:name)) { wrappers.wrap(added) }
        singleton_class.prepend(stand_ins, wrappers)
      end

      def functions_defined_by
        before = singleton_class.public_instance_methods(false)
        yield
        names = singleton_class.public_instance_methods(false) - before
        names.map { |name| singleton_class.instance_method(name) }
      end

      # An Array of things, from an Array or from the rows of a tensor.
      def list(values, name)
        return values if values.is_a?(Array)
        return Tf.unstack(values) if tensor?(values)

        invalid!("#{name} must be an Array of tensors, got #{brief(values)}")
      end

      # An Array class whose items also have names, as in Python's named tuples.
      def results(*names)
        Class.new(Array) do
          names.each_with_index { |name, index| define_method(name) { self[index] } }
        end
      end
    end
  end
end
