# frozen_string_literal: true

module TensorFlow
  # Reading `tf.train.Example` records, which TFRecord files hold and many served models take.
  module IO
    class << self
      # Reads features from a vector of serialized Examples, or from one. `features` is a Hash of
      # FixedLenFeature, FixedLenSequenceFeature, VarLenFeature and RaggedFeature, by String or
      # Symbol. The result has the same keys, and each value has a row for each record.
      #
      # `example_names:` has a name for each record, for error messages.
      #
      # @example
      #   records = Tf::IO.serialize_example([{age: 31}, {age: 45}])
      #   features = {age: Tf::IO::FixedLenFeature.new([], :int64)}
      #   Tf::IO.parse_example(records, features) # => {age: [31, 45]}
      def parse_example(serialized, features, example_names: nil)
        serialized = ranked(tensor(serialized, :string), 0..1, "serialized")
        ExampleParser.new(features).parse(serialized, example_names)
      end

      # As `parse_example`, for one record, so the values have no axis of records. Batching first
      # and parsing each batch is quicker.
      #
      # @example
      #   record = Tf::IO.serialize_example(plan: "pro")
      #   features = {"plan" => Tf::IO::FixedLenFeature.new([], :string)}
      #   Tf::IO.parse_single_example(record, features) # => {"plan" => "pro"}
      def parse_single_example(serialized, features, example_names: nil)
        serialized = ranked(tensor(serialized, :string), 0, "serialized")
        ExampleParser.new(features).parse(Dispatch::Shapes.enforce([], serialized), example_names)
      end
    end
  end
end
