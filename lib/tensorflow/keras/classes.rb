# frozen_string_literal: true

module TensorFlow
  module Keras
    # The names of a model's classes, in the order of their numbers. It never changes.
    class Classes
      # The output that a served model gains.
      OUTPUT = "label"

      # One unit above `threshold` stands for the second class.
      attr_reader :names, :threshold

      def self.from_config(config) = new(config.fetch("names"), Float(config.fetch("threshold")))

      def initialize(names, threshold)
        @names = names.each(&:freeze).freeze
        @threshold = threshold
        @numbers = names.each_with_index.to_h { |name, number| [name.to_s.b, number] }
      end

      def config = {"names" => @names, "threshold" => @threshold}

      # nil for a label that is none of them.
      def number(label) = @numbers[Dispatch::Records::Values.text(label)&.b]

      # The name of the best class for each row of a model's output.
      def best(scores)
        numbers = if scores.shape.last == 1
                    Backend.cast_to(Tf.squeeze(scores, axis: -1) > @threshold, :int32)
                  else
                    Math.argmax(scores, axis: -1)
                  end
        Tf.gather(Backend.tensor(@names), numbers)
      end
    end
    private_constant :Classes
  end
end
