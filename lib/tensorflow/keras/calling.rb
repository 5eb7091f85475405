# frozen_string_literal: true

require_relative "invocation"

module TensorFlow
  module Keras
    # A layer's side of an Invocation: it wires the call, or converts the inputs, builds and runs it.
    module Calling
      # How a message starts once it names its layer.
      BLAMED = /\A[\w.-]+ \([\w:]+\): /
      private_constant :BLAMED

      private

      def invoke_layer(arguments, training, options, own)
        state = keras_state # Raises if a subclass's initialize did not call super.
        if Dispatch::Structure.flatten([arguments, options]).any?(KerasTensor)
          return wire_call(arguments, training.nil? ? options : {**options, training:})
        end

        inputs = arguments.map { |argument| accept_input(argument) }
        build_once(inputs)
        return run_own_call(inputs, training, own) if state.build_specs

        state.construction.first_call do
          result = run_own_call(inputs, training, own)
          state.build_specs ||= Invocation.specs(inputs)
          result
        end
      rescue InvalidArgumentError => e
        raise e.message.match?(BLAMED) ? e : e.exception("#{name} (#{self.class}): #{e.message}"), cause: nil
      end

      def run_own_call(inputs, training, own)
        Invocation.within(self, training) { |mode| own.call(inputs, mode).tap { |result| penalize_activity(result) } }
      end

      def by_position(arguments, options) = [arguments, options]

      def wire_call(arguments, options)
        result = Invocation.rehearse(self, arguments, options)
        keras_state.output = KerasTensor.record(self, arguments, options, result)
      end

      # Plain values become tensors, and floats single precision.
      def accept_input(argument)
        return argument if argument.nil? || argument.is_a?(Symbol)

        tensors = argument.is_a?(Tensor) ? argument : Dispatch::Tuples.tensors(argument)
        Dispatch::Structure.map(tensors) { |x| float?(x) ? cast_to(x, :float) : x }
      end

      def build_once(inputs) = keras_state.construction.run(self) { build_from(Invocation.specs(inputs)) }
      def build_directly(_shapes, &) = keras_state.construction.run(self, &)
      def build_from(specs) = build(Dispatch::Structure.map(specs.first) { _1&.shape })

      def penalize_activity(result)
        return unless activity_regularizer

        Dispatch::Structure.flatten(result).each { |x| add_loss(activity_regularizer.call(x) / cast_to(dims(x).first, :float)) }
      end
    end
    private_constant :Calling
  end
end
