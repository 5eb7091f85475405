# frozen_string_literal: true

require_relative "state"

module TensorFlow
  module Lite
    # One signature of a `.tflite` model. Write the input tensors, {#invoke}, and read the output
    # tensors. That sequence is for one thread at a time.
    #
    # @example
    #   lite = Tf::Lite::Interpreter.new("models/pair.tflite")
    #   lite.resize_input(0, [2, 1]).resize_input(1, [2, 4])
    #   lite.input_tensors[1].write([[1, 1, 1, 1], [1, 0, 0, 0]])
    #   lite.invoke.output_tensors[0].read # => [[10.0], [1.0]]
    class Interpreter
      # A {Lite::Tensor} for each input.
      attr_reader :input_tensors
      # A {Lite::Tensor} for each output.
      attr_reader :output_tensors

      # `signature:` picks one by name; the default is `serving_default`, or else the first.
      # `threads:` defaults to the number from {TensorFlow.configure}, or else one for each core, up
      # to four. `device: :gpu` computes on the GPU, in `precision: :float` or `:half`, and raises
      # if there is none. The ops that it lacks run on the CPU, by default on one thread.
      def initialize(path, threads: nil, signature: nil, device: :cpu, precision: :float)
        _format, @path = Formats::ModelFile.find(path)
        @state = Formats::ModelFile.loading(@path) do
          State.new(Serving::LiteSource.new(@path, threads, device:, precision:), signature)
        end
        @input_tensors = tensors_for(:inputs)
        @output_tensors = tensors_for(:outputs)
      end

      # Gives an input another shape. If that changes it, its values and the outputs are dropped.
      def resize_input(index, shape)
        count = @input_tensors.size
        unless index.is_a?(Integer) && index.between?(0, count - 1)
          raise InvalidArgumentError, "there is no input #{index.inspect}; the model has #{count}"
        end

        @state.resize(index, shape)
        self
      end

      # Runs the model. An input that was never written holds zeros. A Timeout or a kill stops it
      # between two kernels, after which a model that keeps state needs {#reset_all_variables}.
      def invoke
        @state.invoke
        self
      end

      # Puts a model that keeps state between calls, such as one with a fused LSTM, back to its
      # first state.
      def reset_all_variables
        @state.reset
        self
      end

      # Frees the model. The interpreter and its tensors raise from here on.
      def close = @state.close

      # Whether {#close} has been called.
      def closed? = @state.closed?

      # Shows the path, and each input and output.
      def inspect
        tensors = closed? ? ["closed"] : [*@input_tensors, *@output_tensors].map(&:inspect)
        "#<#{self.class} #{[@path, *tensors].join("\n  ")}>"
      end

      private

      def tensors_for(side)
        Array.new(@state.signature[side].size) { |index| Tensor.new(@state, side, index) }.freeze
      end
    end
  end
end
