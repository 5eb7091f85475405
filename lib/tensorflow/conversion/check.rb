# frozen_string_literal: true

require "timeout"
require_relative "../serving/difference"
require_relative "samples"

module TensorFlow
  module Conversion
    # Compares a converted signature with the original, on made-up inputs of several shapes.
    # It raises an UnimplementedError that says how they differ.
    class Check
      SAMPLES = 3
      # A model's loop may never end on inputs that are made up.
      SECONDS_FOR_A_SAMPLE = 30
      FILE = "checked.tflite"

      # `given` has inputs to use in place of made-up ones: Hashes of nested Arrays, by name.
      def initialize(original, signature, given = nil)
        @expected = []
        samples = given&.map { |inputs| signature.inputs.keys.zip(signature.convert(inputs)).to_h }
        (samples || Samples.new(signature)).each do |inputs|
          outputs = answer(original, signature, inputs)
          @expected << [inputs, outputs] if outputs
          break if @expected.size == SAMPLES
        end
        refuse("the original answers too few made-up inputs (#{@refusal})") if @expected.size < 2
      end

      # Gives the bytes back. `rounded` says that their weights were made smaller.
      def pass(bytes, rounded:)
        answers_of(bytes).zip(@expected) do |outputs, (inputs, expected)|
          problem = Serving::Difference.between(outputs, expected, rounded:)
          refuse("#{problem}, for inputs of shapes #{inputs.transform_values(&:shape)}") if problem
        end
        bytes
      end

      private

      def refuse(problem) = raise(UnimplementedError, "the check failed: #{problem}")

      def predict(model, inputs, signature = nil)
        Timeout.timeout(SECONDS_FOR_A_SAMPLE) { model.predict(inputs, signature:) }
      rescue Timeout::Error
        refuse("a made-up input took over #{SECONDS_FOR_A_SAMPLE} seconds")
      end

      # nil for inputs that do not suit the model.
      def answer(original, signature, inputs)
        outputs = predict(original, inputs, signature.name)
        return outputs if outputs.values.all? { |output| Native.finite?(output) }

        @refusal = "it gives NaN or an infinity"
        nil
      rescue InvalidArgumentError => e
        @refusal = e.message
        nil
      end

      def answers_of(bytes)
        File.binwrite(FILE, bytes)
        converted = Tf.load_model(FILE)
        @expected.map { |inputs, _| predict(converted, inputs) }
      rescue InvalidArgumentError, InternalError, UnknownError => e
        refuse("Lite cannot run the result: #{e.message}")
      ensure
        converted&.close
      end
    end
  end
end
