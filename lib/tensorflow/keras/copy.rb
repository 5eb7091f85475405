# frozen_string_literal: true

require_relative "holdings"

module TensorFlow
  module Keras
    # Gives the `dup` or `clone` of a layer its own weights, layers, wiring and optimizer. What the original holds
    # twice, the copy holds twice too.
    class Copy
      KEY = :tensorflow_keras_copy

      # `copy` still shares all with `original`. The layers within come here too, and are left to the outermost.
      def self.separate(copy, original)
        return if Thread.current[KEY]

        begin
          Thread.current[KEY] = true
          Dispatch::Scope.eagerly { new(copy, original).finish }
        ensure
          Thread.current[KEY] = nil
        end
      end

      def initialize(copy, original)
        @twins = {}.compare_by_identity
        @twins[original] = copy
        # A list of work, since a deep model would exhaust the stack.
        @unfilled = [original]
      end

      def finish
        while (original = @unfilled.pop)
          fill(@twins[original], original)
        end
        @twins.each_value { |twin| complete(twin) }
        # Read together, so that the copy is of one moment.
        variables = @twins.keys.grep(Variable)
        Weights.assign(@twins.values_at(*variables), Weights.read(variables))
      end

      private

      def twin_of(object)
        @twins.fetch(object) do
          next @twins[object] = object.dup if object.is_a?(Variable)
          next renewed(object) unless has_parts?(object)

          @unfilled << object
          @twins[object] = object.clone(freeze: false)
        end
      end

      def has_parts?(object)
        case object
        when Module, LayerState, Trainer, Compilation, Topology, KerasTensor, Struct, Array, Hash then true
        else Holdings.set?(object)
        end
      end

      # For what cannot be changed once it is made. Anything else is shared.
      def renewed(object)
        case object
        when Construction then Construction.new(object.done? ? :done : :unbuilt)
        when Proc then rebound(object)
        when Method then @twins.key?(object.receiver) ? @twins[object.receiver].method(object.name) : object
        when Function then object.with_block { |block| rebound(block) }
        else Holdings.record?(object) ? renewed_data(object) : object
        end
      end

      def renewed_data(data)
        Holdings.state?(data) ? data.with(**data.to_h.transform_values { |value| twin_of(value) }) : data
      end

      # A block that was written inside a layer reads the instance variables of that layer.
      def rebound(block)
        owner = receiver_of(block)
        return block unless owner.is_a?(Module) && @twins.key?(owner)

        twin = @twins[owner]
        ->(*arguments, **options) { twin.instance_exec(*arguments, **options, &block) }
      end

      def receiver_of(block) = (block.binding.receiver if block.source_location)

      def fill(twin, original)
        case original
        when Hash then original.each_with_object(twin.clear) { |(key, value), all| all[twin_of(key)] = twin_of(value) }
        when Struct then original.each_pair { |member, value| twin[member] = twin_of(value) }
        else Holdings.collection?(original) ? twin.replace(original.map { twin_of(_1) }) : fill_object(twin, original)
        end
      end

      def fill_object(twin, original)
        settle_restore(original) if original.is_a?(Module)
        Holdings.of(original).each do |name, value|
          twin.instance_variable_set(name, twin_of(value)) unless left_to_complete?(original, name)
        end
      end

      def left_to_complete?(object, name)
        (object.is_a?(LayerState) && name == :@output) || (object.is_a?(Trainer) && name == :@cache)
      end

      def complete(twin)
        case twin
        when LayerState then twin.output = copied_output(twin.output)
        when Trainer then twin.start_afresh
        end
      end

      # A layer's latest output leads to all layers before it, so it is kept only where those were copied anyway.
      def copied_output(output)
        Dispatch::Structure.map(output, &@twins) if Dispatch::Structure.flatten(output).all? { |wired| @twins.key?(wired) }
      end

      def settle_restore(original)
        original.__send__(:before_save)
        return unless original.__send__(:restore_later)

        raise FailedPreconditionError, "#{original.name} has not been built since its restore, so it cannot be copied"
      end
    end
    private_constant :Copy
  end
end
