# frozen_string_literal: true

module TensorFlow
  class Model
    # A function that was saved with a model. {Model#functions} lists them. It works eagerly, under
    # a tape and in a traced function.
    #
    # @example
    #   scale = Tf.load_model("models/scaler").functions[:scale]
    #   scale.call([1, 2], by: 3) # => [3.0, 6.0]
    class SavedFunction
      # @api private
      def initialize(restored)
        @restored = restored
        freeze
      end

      # Its key in {Model#functions}.
      def name = @restored.name

      # Runs the trace that fits the arguments, which go by position or by name as in Python. Plain
      # values become tensors where the trace takes those, and must otherwise be the values that it
      # was traced with. A tuple in the result is an Array, and a dict is an {Outputs}.
      def call(*arguments, **keywords) = with_outputs(@restored.call(arguments, keywords))

      # Its {#call} as a block, as for a dataset's `map`.
      def to_proc = method(:call).to_proc

      # A line for each trace, with what it takes and gives.
      def to_s = @restored.lines.join("\n")

      # As {#to_s}, with the class.
      def inspect = "#<#{self.class} #{@restored.lines.join("\n  ")}>"

      private

      def with_outputs(result)
        case result
        when Hash then Outputs[result.transform_values { |item| with_outputs(item) }]
        when Array then result.map { |item| with_outputs(item) }
        else result
        end
      end
    end
  end
end
