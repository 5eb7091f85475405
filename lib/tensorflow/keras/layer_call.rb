# frozen_string_literal: true

require_relative "dry_run"
require_relative "keras_tensor"
require_relative "training/step_losses"

module TensorFlow
  module Keras
    # One call of a layer, from outside. With KerasTensors it wires the layer into a model. With
    # values it converts them, builds the layer on first use, and runs the layer's own `call`.
    class LayerCall
      # How a message starts once it names its layer.
      NAMES_A_LAYER = /\A[\w.-]+ \([\w:]+\): /

      # What a call added with `add_loss`. A dump leaves out those of a trace, which have no value.
      class AddedLosses < Array
        def marshal_dump = grep_v(SymbolicTensor)
        def marshal_load(losses) = replace(losses)
        def encode_with(coder) = coder["losses"] = marshal_dump
        def init_with(coder) = replace(coder["losses"])
      end

      def initialize(layer)
        @layer = layer
        @state = State.of(layer)
      end

      # The block is the layer's own `call`. It gets the converted inputs, and whether to train.
      def run(arguments, options, training, &)
        if Dispatch::Structure.flatten([arguments, options]).any?(KerasTensor)
          return wire(arguments, training.nil? ? options : {**options, training:})
        end

        inputs = arguments.map { |argument| @state.accept_input(argument) }
        @state.build_once(inputs)
        @state.build_specs ? compute(inputs, training, &) : compute_first(inputs, training, &)
      rescue InvalidArgumentError => e
        raise with_layer_name(e), cause: nil
      end

      # Records the call as a node of a functional model, and gives its KerasTensors.
      def wire(arguments, options)
        masks = []
        result = DryRun.call(@layer, arguments, options) { |specs| masks = specs }
        wired = KerasTensor.record(@layer, arguments, options, result)
        Dispatch::Structure.flatten(wired).zip(masks) { |x, mask| Masks.put(x, mask) if mask }
        @state.output = wired
      end

      private

      # Calls take turns until one has come through, since `call` may make weights too, with `||=`.
      def compute_first(inputs, training, &)
        @state.construction.first_call do
          result = LaterChanges.apart_from(@layer) { compute(inputs, training, &) }
          @state.build_specs ||= LayerState.specs_of(inputs)
          result
        end
      end

      def compute(inputs, training, &)
        context = CallContext.current
        return compute_within(context, inputs, training, &) if context

        training = true if training.nil? && @state.declaration.trains_when_called_alone
        CallContext.open do |outermost|
          result = compute_within(outermost, inputs, training, &)
          keep_losses(outermost)
          result
        end
      end

      def keep_losses(context)
        step = Training::StepLosses.current
        step ? step.record(@layer, context) : @state.last_losses = AddedLosses.new(context.losses)
      end

      def compute_within(context, inputs, training)
        context.enter(@layer, training) do |mode|
          result = yield inputs, mode
          penalize_activity(result) if @layer.activity_regularizer
          result
        end
      end

      def penalize_activity(result)
        Dispatch::Structure.flatten(result).each do |x|
          batch_size = Backend.floats(Backend.dims(x).first)
          @layer.add_loss(@layer.activity_regularizer.call(x) / batch_size)
        end
      end

      # Only the innermost layer is named.
      def with_layer_name(error)
        return error if error.message.match?(NAMES_A_LAYER)

        error.exception("#{@layer.name} (#{@layer.class}): #{error.message}")
      end
    end
    private_constant :LayerCall
  end
end
