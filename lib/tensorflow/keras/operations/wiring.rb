# frozen_string_literal: true

require_relative "slice"

module TensorFlow
  module Keras
    module Operations
      # One call of an op on KerasTensors. It sorts the arguments into settings and inputs, in forms
      # that a file can hold.
      class Wiring
        # Whether it is a KerasTensor, or a list with one.
        def self.symbolic?(value)
          value.is_a?(KerasTensor) || (value.is_a?(Array) && value.any?(KerasTensor))
        end

        def initialize(entry, named)
          @entry = entry
          @named = named
        end

        def outputs
          settings = @named.except(*@entry.input_names).to_h { |name, x| [name, setting(name, x)] }
          node = Node.new(@entry, settings)
          inputs = @named.slice(*@entry.input_names).to_h { |name, x| [name, input(name, x)] }
          leading = @entry.input_names.take_while { |name| inputs.key?(name) }
          arguments = leading.flat_map { |name| @entry.rest?(name) ? inputs[name] : [inputs[name]] }
          node.call(*arguments, **inputs.except(*leading))
        end

        private

        def setting(name, value)
          return Promotion.keras_name(value) if name == :dtype && value

          Dispatch::Structure.flatten(value).each { |leaf| refuse_variable(leaf) }
          return Catalog.dump(value) if KerasTensor.all_in(value).empty?

          Backend.invalid!("#{@entry.function}: #{name} must be a fixed value, got a KerasTensor")
        end

        def input(name, value) = name == :key ? Slice.key_from(value) : operand(value)

        # A number stays a number, since it takes the dtype of the other operand.
        def operand(value)
          refuse_variable(value)
          return value.map { |item| operand(item) } if value.is_a?(Array) && Wiring.symbolic?(value)
          return value if value in KerasTensor | Integer | Float | true | false | nil

          value.is_a?(Numeric) && value.real? ? value.to_f : Backend.tensor(value)
        end

        def refuse_variable(value)
          return unless value.is_a?(Variable)

          Backend.invalid!("#{@entry.function}: a model would neither train nor save a Variable " \
                           "that is wired into an op; make it the weight of a layer")
        end
      end
    end
  end
end
