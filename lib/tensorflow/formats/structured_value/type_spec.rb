# frozen_string_literal: true

module TensorFlow
  module Formats
    module StructuredValue
      # The spec of what is no plain tensor. CompositeSpecs makes the gem's own from those of ragged
      # and sparse tensors. Of the others, a function can take a variable.
      class TypeSpec
        KINDS = {1 => :sparse, 3 => :ragged, 9 => :variable}.freeze

        # `kind` is a value of KINDS, or else a String. `state` is the Array that Python makes the
        # spec from.
        attr_reader :kind, :state

        def initialize(message, state)
          @kind = KINDS.fetch(message[:type_spec_class], message[:type_spec_class_name])
          @state = state
        end

        # The value as it fits, or an InvalidArgumentError.
        def convert(value)
          unsupported! unless @kind == :variable
          return value if value.is_a?(Variable) && plain_spec.compatible?(value)

          raise InvalidArgumentError, "expected a #{self}"
        end

        # A tape or a trace has to see the variable itself.
        def tensors_of(value)
          scope = Dispatch::Scope.current
          [scope.builder || scope.tapes.any? ? value : value.handle]
        end

        def unsupported! = raise(UnimplementedError, "the function takes or gives a #{self}")

        def to_s
          return @kind.to_s if @kind.is_a?(String)

          "#{@kind} #{Dispatch::Composites.describe(plain_spec)}"
        end

        private

        def plain_spec = TensorSpec.new(*@state.first(2))
      end
    end
  end
end
