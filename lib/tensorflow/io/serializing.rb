# frozen_string_literal: true

module TensorFlow
  # Writing `tf.train.Example` records.
  module IO
    class << self
      # A Hash of Ruby values as a serialized `tf.train.Example`, in a binary String. An Array of
      # Hashes gives an Array of them. This is no op: it needs the values now.
      #
      # - Integers make an int64 feature, and so do `true` and `false`, as 1 and 0.
      # - Any Float, BigDecimal or Rational among the values makes a float one, of 32 bits.
      # - Strings and Symbols make a string one.
      # - An Array or a tensor gives its elements, row by row.
      # - nil leaves the feature out.
      #
      # `types` gives some features a dtype instead. It may also be the Hash that `parse_example`
      # takes.
      #
      # @example
      #   record = Tf::IO.serialize_example({age: 31, plan: :pro}, {age: :float})
      #   features = {age: Tf::IO::FixedLenFeature.new([], :float)}
      #   Tf::IO.parse_single_example(record, features) # => {age: 31.0}
      def serialize_example(record, types = {})
        writer = ExampleWriter.new(types)
        record.is_a?(Array) ? record.map { |one| writer.write(one) } : writer.write(record)
      end
    end
  end
end
