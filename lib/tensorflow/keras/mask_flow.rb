# frozen_string_literal: true

require_relative "masks"
require_relative "parameters"

module TensorFlow
  module Keras
    # Takes masks through one call of a layer: from its inputs to its keywords, and to its outputs.
    #
    # While no mask is in play it calls nothing on the layer, since a subclass may use `mask:` and
    # `compute_mask` for purposes of its own. The exception is a plain override of the latter.
    class MaskFlow
      # The block runs the layer's `call` with options.
      def self.around(layer, wrapper, inputs, options, &)
        arriving = State.of(layer).supports_masking || wrapper.mask_override.as_in_keras? ||
                   Masks.any_on?(inputs) || (!options.empty? && in_options?(wrapper, options))
        return new(layer, wrapper, inputs, options).run(&) if arriving

        context = CallContext.current
        before = context.masks_made
        result = yield options
        return new(layer, wrapper, inputs, {}).mark(result, nil) if context.masks_made != before

        wrapper.mask_override.warn_of_skip(layer)
        result
      end

      def self.in_options?(wrapper, options)
        return true if Masks.any_on?(options)

        options[:mask] && Declaration.built_in?(wrapper.call_method.owner)
      end
      private_class_method :in_options?

      def initialize(layer, wrapper, inputs, options)
        @layer = layer
        @wrapper = wrapper
        @inputs = inputs
        @options = options
      end

      def run
        handed = mask_options
        carried = Masks.of_all(first_input) if Masks.any_on?(first_input)
        result = yield @options.merge(handed)
        warn_of_loss(result) if carried && handed.empty?
        mark(result, @options[:mask] || carried)
      end

      # The result with masks. An output that has one from a layer within keeps it.
      def mark(result, mask)
        return result unless @layer.supports_masking
        return result if Dispatch::Structure.flatten(result).all? { |x| Masks.of(x) }

        masks = @layer.__send__(:compute_mask, first_input, mask)
        masks ? Masks.attach_all(result, masks) { |x| Masks.of(x) } : result
      end

      private

      def first_input = @inputs.empty? ? @options.values.first : @inputs.first

      def parameter_names(*kinds) = Parameters.names(@wrapper.call_method, *kinds)

      # As in Keras, a lone tensor argument fills `mask:`, and each of several `<its name>_mask:`.
      def mask_options
        arguments = tensor_arguments
        # Only a layer from a file of Keras 2 has this.
        arguments = arguments.first(1) if State.of(@layer).extras[:masks_with_state]
        offered = arguments.filter_map do |name, value|
          [arguments.one? ? :mask : :"#{name}_mask", Masks.of_all(value)] if Masks.any_on?(value)
        end
        offered.to_h.slice(*parameter_names(:key, :keyreq)).select { |key, _| @options[key].nil? }
      end

      # Pairs of a name and a value. A state counts in any form, even as plain Arrays.
      def tensor_arguments
        by_position = @inputs.zip(parameter_names(:req, :opt)).map(&:reverse)
        (by_position + @options.to_a).select do |name, value|
          (name == :initial_state && value) || Dispatch::Structure.flatten(value).any?(Tensor)
        end
      end

      def warn_of_loss(result)
        return if (@layer in Model | Operations::Node) || @options[:mask]
        return if @layer.supports_masking || Masks.any_on?(result)

        extras = State.of(@layer).extras
        return if extras[:warned_of_mask]

        extras[:warned_of_mask] = true
        warn "#{@layer.name} (#{@layer.class}) neither uses the mask of its input nor passes it on"
      end
    end
    private_constant :MaskFlow
  end
end
