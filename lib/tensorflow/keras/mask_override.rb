# frozen_string_literal: true

require_relative "parameters"

module TensorFlow
  module Keras
    # The `compute_mask` of one class of layer. A class that was written before layers had masks may
    # use that name for a purpose of its own, so only Keras's parameter names make it an override.
    class MaskOverride
      def initialize(klass)
        method = klass.instance_method(:compute_mask)
        own = klass.public_method_defined?(:compute_mask) && !Declaration.built_in?(method.owner)
        names = Parameters.names(method, :req, :opt).map { |name| name.to_s.delete_prefix("_") }
        takes_two = own && names.size == 2 && method.parameters.size == 2
        @as_in_keras = takes_two && (names in ["inputs", "mask" | "previous_mask"])
        @warning_due = takes_two && !@as_in_keras
      end

      def as_in_keras? = @as_in_keras

      # For a call that has left it out. Tells once of a method that looks like an override.
      def warn_of_skip(layer)
        return unless @warning_due && State.of(layer).supports_masking.nil?

        @warning_due = false
        warn "#{layer.class}#compute_mask is skipped where no mask arrives. To make one there, " \
             "name its parameters (inputs, mask); if it serves another purpose, make it private"
      end
    end
    private_constant :MaskOverride
  end
end
