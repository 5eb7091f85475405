# frozen_string_literal: true

require_relative "layer_call"
require_relative "mask_flow"
require_relative "mask_override"

module TensorFlow
  module Keras
    # Surrounds the `call` and `build` of one class of layer.
    #
    # It has to be prepended. A subclass defines `call`, and its users call that same name, so
    # nothing else can come between them to convert inputs, build the layer and hand `training:`
    # down. A program may likewise call `build` itself, and the first call must then not make the
    # weights again.
    class LayerWrapper < ::Module
      # The class or module whose `call` or `build` a layer of this class runs.
      def self.owner_of(klass, name)
        method = klass.instance_method(name)
        method = method.super_method while method.owner.is_a?(LayerWrapper)
        method.owner
      end

      def initialize(klass)
        super()
        @klass = klass
        wrapper = self
        define_method(:call) do |*arguments, training: nil, **options|
          wrapper.call(self, arguments, options, training) do |inputs, keywords|
            super(*inputs, **keywords)
          end
        end
        define_method(:build) do |*shapes, **options, &block|
          wrapper.build(self, shapes) { super(*shapes, **options, &block) }
        end
      end

      # The block runs the wrapped `call` with arguments and options.
      def call(layer, arguments, options, training)
        if only_named_inputs?(arguments, options)
          arguments = [options]
          options = {}
        end
        arguments, options = LayerState.inputs_by_position(layer, arguments, options)
        own_call = lambda do |inputs, keywords, mode|
          check_input(inputs.first) if input_ranks
          yield inputs, takes_training? ? {**keywords, training: mode} : keywords
        end
        context = CallContext.current
        # A subclass's `super` is already inside the layer's call.
        inside = context && context.layer.equal?(layer)
        return call_from_outside(layer, arguments, options, training, own_call) unless inside

        own_call.call(arguments, options, training.nil? ? context.training : training)
      end

      # The `call` that it surrounds.
      def call_method = wrapped(:call)

      def mask_override = @mask_override ||= MaskOverride.new(@klass)

      # The block runs the wrapped `build`.
      def build(layer, shapes, &)
        # No call builds these through `build`, so one without a shape is a subclass's own helper.
        return yield if shapes.empty? && (layer in Sequential | Functional)

        own_build = lambda do
          check_rank(shapes.first) if input_ranks && wrapped(:build).owner != Layer
          LaterChanges.apart_from(layer, &)
        end
        state = State.of(layer)
        return own_build.call if state.construction.running_here?

        state.build_directly(shapes, &own_build)
      end

      private

      # As in `model.call(ids: x, mask: y)`, where `mask` is the name of an input.
      def only_named_inputs?(arguments, options)
        arguments.empty? && !options.empty? && [Functional, Sequential].include?(@klass)
      end

      def call_from_outside(layer, arguments, options, training, own_call)
        LayerCall.new(layer).run(arguments, options, training) do |inputs, mode|
          MaskFlow.around(layer, self, inputs, options) do |keywords|
            own_call.call(inputs, keywords, mode)
          end
        end
      end

      # The first method after this module's that is not another wrapper's.
      def wrapped(name)
        method = @klass.instance_method(name)
        method = method.super_method until method.owner == self
        method = method.super_method while method.owner.is_a?(LayerWrapper)
        method
      end

      def takes_training?
        return @takes_training unless @takes_training.nil?

        @takes_training = wrapped(:call).parameters.any? do |kind, name|
          kind == :keyrest || (name == :training && kind.start_with?("key"))
        end
      end

      # Only around the class that declares them: a user's subclass may take another rank, and
      # reshape its input before it calls `super`.
      def input_ranks = Declaration.own(@klass)&.input_ranks

      def check_input(input)
        shape = Backend.tensor(input).shape
        check_rank(shape) if shape
      end

      def check_rank(shape)
        return if input_ranks.cover?(shape&.size)

        layout = Declaration.own(@klass).input_layout
        raise InvalidArgumentError, "the input must be #{layout}, got shape #{shape.inspect}"
      end
    end
    private_constant :LayerWrapper
  end
end
