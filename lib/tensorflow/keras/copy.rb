# frozen_string_literal: true

module TensorFlow
  module Keras
    # Gives the `dup` or `clone` of a layer its own weights, layers, wiring and optimizer. What the
    # original holds twice, the copy holds twice too.
    class Copy
      KEY = :tensorflow_keras_copy

      # `copy` still shares all with `original`. Copying the layers within it leads here too, and
      # they are left to the outermost call.
      def self.separate(copy, original)
        return if Thread.current[KEY]

        Concurrency::FiberLocal.with(KEY, true) do
          Dispatch::Scope.eagerly { new(copy, original).finish }
        end
      end

      def initialize(copy, original)
        @copies = {}.compare_by_identity
        @copies[original] = copy
        # The originals whose copies still share their parts. A deep model would exhaust the stack
        # if this recursed.
        @unfilled = [original]
      end

      def finish
        while (original = @unfilled.pop)
          fill(@copies[original], original)
        end
        @copies.each_value { |copy| complete(copy) }
        # Read together, so that the copy is of one moment.
        variables = @copies.keys.grep(Variable)
        Weights.assign(@copies.values_at(*variables), Weights.read(variables))
      end

      private

      def copy_of(object)
        return @copies[object] if @copies.key?(object)
        return copy_of_variable(object) if object.is_a?(Variable)
        return remade(object) unless fillable?(object)

        @unfilled << object
        @copies[object] = object.clone(freeze: false)
      end

      def copy_of_variable(variable)
        copy = @copies[variable] = variable.dup
        copy.weight_constraint &&= copy_of(variable.weight_constraint)
        copy
      end

      def fillable?(object)
        case object
        when Module, Tracking::State, Topology, KerasTensor, Struct, Array, Hash,
             Training::Trainer, Training::Compilation then true
        else Tracking::Tree.set?(object)
        end
      end

      # For what cannot be changed once it is made. Anything else is shared.
      def remade(object)
        case object
        when Building::Construction then Building::Construction.new(object.done? ? :done : :unbuilt)
        when Formats::RestoredModel then object.with_variables { |variable| copy_of(variable) }
        when Proc then rebound_block(object)
        when Method then rebound_method(object)
        when Function then object.with_block { |block| rebound_block(block) }
        else Tracking::Tree.holds_state?(object) ? remade_record(object) : object
        end
      end

      def remade_record(record)
        Dispatch::Structure::Kinds.record_kind(record).map(record) { |value| copy_of(value) }
      end

      def rebound_method(method)
        return method unless @copies.key?(method.receiver)

        Kernel.instance_method(:method).bind_call(@copies[method.receiver], method.name)
      end

      # A block that was written inside a layer reads the instance variables of that layer.
      def rebound_block(block)
        owner = block.binding.receiver if block.source_location
        return block unless owner.is_a?(Module) && @copies.key?(owner)

        copy = @copies[owner]
        ->(*arguments, **options) { copy.instance_exec(*arguments, **options, &block) }
      end

      def fill(copy, original)
        case original
        when Hash then fill_hash(copy, original)
        when Struct then original.each_pair { |member, value| copy[member] = copy_of(value) }
        when Module then fill_module(copy, original)
        else
          listed = Tracking::Tree.container?(original)
          listed ? copy.replace(original.map { |item| copy_of(item) }) : fill_object(copy, original)
        end
      end

      def fill_hash(copy, original)
        copy.clear
        original.each { |key, value| copy[copy_of(key)] = copy_of(value) }
      end

      def fill_module(copy, original)
        state = Tracking::State.of(original)
        state.before_save
        if state.deferred_restore
          raise FailedPreconditionError,
                "#{original.name} has not been built since its restore, so it cannot be copied"
        end

        # Asking for the state of an earlier version's dump has just moved some of these into it.
        moved = copy.instance_variables - original.instance_variables
        moved.each { |name| copy.remove_instance_variable(name) }
        fill_object(copy, original)
      end

      def fill_object(copy, original)
        (original.instance_variables - left_to_complete(original)).each do |name|
          copy.instance_variable_set(name, copy_of(original.instance_variable_get(name)))
        end
      end

      def left_to_complete(object)
        case object
        when LayerState then [:@output]
        when Training::Trainer then [:@cache]
        else []
        end
      end

      def complete(copy)
        case copy
        when LayerState then copy.output = copied_output(copy.output)
        when Training::Trainer then copy.start_afresh
        end
      end

      # A layer's latest output leads to all layers before it, so it is kept only where those were
      # copied anyway.
      def copied_output(output)
        return unless Dispatch::Structure.flatten(output).all? { |wired| @copies.key?(wired) }

        Dispatch::Structure.map(output, &@copies)
      end
    end
    private_constant :Copy
  end
end
