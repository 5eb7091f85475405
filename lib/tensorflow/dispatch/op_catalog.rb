# frozen_string_literal: true

module TensorFlow
  module Dispatch
    # The ops of the loaded library, under their Ruby names.
    module OpCatalog
      WORD_BREAK = /
        (?<=[a-z])(?=[A-Z])          # Mat|Mul
        | (?<=[A-Z\d])(?=[A-Z][a-z]) # LSTM|Block
        | (?<=\d)(?=V\d)             # Relu6|V2
      /x

      class << self
        # `Conv2DBackpropInput` is `conv2d_backprop_input`, and `LSTMBlockCell` is
        # `lstm_block_cell`.
        def method_name(op)
          op.name.gsub(/(\d)D(?![a-z])/, '\1d').gsub(WORD_BREAK, "_").downcase.to_sym
        end

        def method_names
          @method_names ||= Native.op_names.map { |op| method_name(op) }.sort.freeze
        end

        # Takes the Ruby name or the op's own, and is lenient about case and underscores.
        def find(name)
          @by_letters ||= Native.op_names.group_by { |op| letters(op) }
          alike = @by_letters.fetch(letters(name), [])
          alike.find { |op| op == name.to_sym || method_name(op) == name.to_sym } || alike.first
        end

        # For when a library has added ops.
        def refresh
          @by_letters = nil
          @method_names = nil
        end

        private

        def letters(name) = name.to_s.downcase.delete("_")
      end
    end
  end
end
