# frozen_string_literal: true

require_relative "keras_tensor"

module TensorFlow
  module Keras
    # What surrounds each layer's own `call`: converting inputs, building on first use, and handing `training:` down.
    class Invocation < ::Module
      # What one outermost call gathers. It lives in fiber-local storage. `called` lists the layers that ran.
      Pass = Struct.new(:training, :losses, :updates, :layer, :called, :made_in_trap)
      KEY = :tensorflow_keras_pass

      class << self
        # A trap handler does not join the call that it has interrupted.
        def pass
          current = Thread.current[KEY]
          current if current && (current.made_in_trap || !Concurrency::Trap.running?)
        end

        # Yields a new Pass. With `updates`, layers leave their changes of state in that Array, as lambdas.
        def gather(updates = nil)
          outer = Thread.current[KEY]
          yield Thread.current[KEY] = Pass.new(false, [], updates, nil, [], Concurrency::Trap.running?)
        ensure
          Thread.current[KEY] = outer
        end

        # Yields whether the layer is training.
        def within(layer, training, &)
          return outermost(layer, training, &) unless pass

          outer = [pass.training, pass.layer]
          begin
            pass.training = training unless training.nil?
            pass.layer = layer
            pass.called << layer
            yield pass.training
          ensure
            pass.training, pass.layer = outer
          end
        end

        def specs(inputs)
          Dispatch::Structure.map(inputs) { |input| TensorSpec.new(input.shape, input.dtype) if input.respond_to?(:dtype) }
        end

        # Traces the call on placeholders, to build the layer and to learn the shapes of its result.
        def rehearse(layer, arguments, options)
          symbolic = ->(leaf) { leaf.is_a?(KerasTensor) || leaf.is_a?(TensorSpec) }
          Dispatch::Scope.eagerly do
            Tracing::Trace.new(Dispatch::Structure.flatten([arguments, options]).select(&symbolic)) do |placeholders|
              remaining = placeholders.dup
              given, named = Dispatch::Structure.map([arguments, options]) { |leaf| symbolic.call(leaf) ? remaining.shift : leaf }
              gather { layer.call(*given, **named) }
            end.structure
          end
        end

        private

        def outermost(layer, training, &)
          gather do |own|
            result = within(layer, training, &)
            layer.keras_state.last_losses = own.losses
            result
          end
        end
      end

      def initialize(owner)
        super()
        takes_training = nil
        define_method(:call) do |*arguments, training: nil, **options|
          takes_training = Invocation.takes_training?(owner) if takes_training.nil?
          arguments, options = by_position(arguments, options)
          own = lambda do |inputs, mode|
            takes_training ? super(*inputs, training: mode, **options) : super(*inputs, **options)
          end
          # A subclass's `super` is already inside.
          next invoke_layer(arguments, training, options, own) unless Invocation.pass&.layer.equal?(self)

          own.call(arguments, training.nil? ? Invocation.pass.training : training)
        end
      end

      def self.takes_training?(owner)
        parameters = owner.instance_method(:call).super_method&.parameters || []
        parameters.any? { |kind, name| kind == :keyrest || (name == :training && kind.start_with?("key")) }
      end
    end
    private_constant :Invocation
  end
end
