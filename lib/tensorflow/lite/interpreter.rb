# frozen_string_literal: true

require_relative "state"

module TensorFlow
  module Lite
    # Write the input tensors, `invoke`, and read the output tensors. That sequence is for one thread at a time.
    class Interpreter
      attr_reader :input_tensors, :output_tensors

      # `signature:` picks one by name; the default is serving_default, or else the first.
      def initialize(path, threads: nil, signature: nil)
        @path = Formats::ModelFile.loading(path.to_s) { Formats::ModelFile.identify(path).last }
        @state = Formats::ModelFile.loading(@path) { State.new(Serving::LiteSource.new(@path, threads), signature) }
        @input_tensors, @output_tensors = %i[inputs outputs].map do |side|
          @state.signature[side].each_index.map { |index| Tensor.new(@state, side, index) }.freeze
        end
      end

      # Gives an input another shape. If that changes it, its values and the outputs are dropped.
      def resize_input(index, shape)
        unless index.is_a?(Integer) && index.between?(0, @input_tensors.size - 1)
          raise InvalidArgumentError, "there is no input #{index.inspect}; the model has #{@input_tensors.size}"
        end

        @state.resize(index, shape)
        self
      end

      # An input that was never written holds zeros.
      def invoke
        @state.invoke
        self
      end

      # Puts a model that keeps state between calls, such as one with a fused LSTM, back to its first state.
      def reset_all_variables
        @state.reset
        self
      end

      # Its tensors raise from here on.
      def close = @state.close
      def closed? = @state.closed?

      def inspect
        tensors = closed? ? ["closed"] : [*@input_tensors, *@output_tensors].map(&:inspect)
        "#<#{self.class} #{[@path, *tensors].join("\n  ")}>"
      end
    end
  end
end
