# frozen_string_literal: true

module TensorFlow
  module Dispatch
    # The ops of the loaded library, under their Ruby names.
    module OpCatalog
      class << self
        # `Conv2DBackpropInput` is `conv2d_backprop_input`, and `LSTMBlockCell` is `lstm_block_cell`.
        def method_name(op)
          op.name.gsub(/(\d)D(?![a-z])/, '\1d').gsub(/(?<=[a-z])(?=[A-Z])|(?<=[A-Z\d])(?=[A-Z][a-z])|(?<=\d)(?=V\d)/, "_")
            .downcase.to_sym
        end

        def method_names = @method_names ||= Native.op_names.map { |op| method_name(op) }.sort.freeze

        # Takes the Ruby name or the op's own, and is lenient about underscores.
        def find(name)
          @ops ||= Native.op_names.group_by { |op| op.name.downcase.delete("_") }
          alike = @ops[name.to_s.downcase.delete("_")] or return
          alike.find { |op| op == name.to_sym || method_name(op) == name.to_sym } || alike.first
        end

        def refresh = @ops = @method_names = nil
      end
    end
  end
end
