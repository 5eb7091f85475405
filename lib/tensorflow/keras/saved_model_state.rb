# frozen_string_literal: true

require_relative "../formats/restored_model"
require_relative "layer_state"

module TensorFlow
  module Keras
    # All that Keras keeps about a TFSMLayer: the restored model, whose variables are its weights.
    class SavedModelState < LayerState
      def open
        @model = Formats::RestoredModel.open(self[:filepath])
        used = [endpoint(false), endpoint(true)].flat_map(&:variables).uniq
        used.partition(&:trainable?).flatten(1).each do |variable|
          weights[free_weight_name(variable.name.tr("/", "_"))] = variable
        end
      end

      def run(inputs, options, training)
        # A signature takes each of its inputs by name.
        by_name = inputs.is_a?(Hash) && !@model.functions.key?(endpoint_name(training))
        arguments, options = by_name ? [[], inputs.merge(options)] : [[inputs], options]
        endpoint(training).call(arguments, options)
      end

      # The endpoint knows which dtypes it takes. A signature converts its named inputs itself.
      def accept_input(argument)
        return argument if argument.is_a?(Hash) && !@model.functions.key?(endpoint_name(false))

        endpoint(false).first_argument(argument) || super
      end

      # Which trace runs may depend on the length.
      def needs_known_length? = [false, true].any? { |mode| endpoint(mode).several_traces? }

      def marshal_dump
        raise UnimplementedError, "Marshal cannot hold the functions of the TFSMLayer " \
                                  "#{owner.name}; use a .keras file, a checkpoint or export"
      end

      private

      def endpoint_name(training)
        (self[:call_training_endpoint] if training) || self[:call_endpoint]
      end

      def endpoint(training)
        name = endpoint_name(training)
        @model.functions[name] || @model.signature_functions.fetch(name) do
          known = @model.functions.keys | @model.signature_functions.keys
          raise NotFoundError, "#{self[:filepath]} has no endpoint #{name.inspect}; it has #{known}"
        end
      end
    end
    private_constant :SavedModelState
  end
end
