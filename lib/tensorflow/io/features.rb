# frozen_string_literal: true

require_relative "../functions/python_constructor"

module TensorFlow
  # How `parse_example` reads each feature of a record.
  module IO
    # What the kinds of feature have in common.
    class Feature
      extend Functions::PythonConstructor
      include Dispatch::Support

      # `:float`, `:int64` or `:string`, which are all that an Example holds.
      attr_reader :dtype

      # @api private
      def self.dtype(given)
        dtype = Native.dtype(given)
        return dtype if dtype in :float | :int64 | :string

        raise InvalidArgumentError, "an Example holds float, int64 or string, got #{dtype}"
      end

      def initialize(dtype)
        @dtype = Feature.dtype(dtype)
      end

      # @api private
      # Its name in a record, if it has this key among the features.
      def stored_name(key) = key

      private

      # `least` is the smallest size that an axis may have.
      def known_shape(shape, least)
        sizes = Native.shape(shape)
        return sizes.freeze if sizes&.all? { |size| size && size >= least }

        invalid!("a feature's shape needs known sizes of #{least} or more, got #{shape.inspect}; " \
                 "for a list of any length, use FixedLenSequenceFeature with the shape of one item")
      end

      def default_with_shape(value, shape)
        default = tensor(value, dtype)
        return default if default.shape == shape

        if Dispatch::Shapes.known?(default.shape) && default.element_count != shape.reduce(1, :*)
          invalid!("default_value must have shape #{shape}, got #{default.shape}")
        end
        op(:Reshape, default, tensor(shape, :int64))
      end
    end
    private_constant :Feature

    # A feature with the same number of values in every record. It gives a dense tensor.
    #
    # @example
    #   point = Tf::IO::FixedLenFeature.new([2], :float, default_value: [0, 0])
    #   records = Tf::IO.serialize_example([{at: [1.5, 2]}, {}])
    #   Tf::IO.parse_example(records, {at: point}) # => {at: [[1.5, 2.0], [0.0, 0.0]]}
    class FixedLenFeature < Feature
      # The shape of one record's values: `[]` for a single one.
      attr_reader :shape

      # What stands in where a record lacks the feature. With nil, such a record raises.
      attr_reader :default_value

      # `default_value:` has as many elements as the shape.
      def initialize(shape, dtype, default_value: nil)
        super(dtype)
        @shape = known_shape(shape, 0)
        @default_value = default_value
      end

      # @api private
      def dense_shape = shape

      # @api private
      # The op takes an empty default for none.
      def dense_default
        default_value.nil? ? tensor([], dtype) : default_with_shape(default_value, shape)
      end
    end

    # A feature with any number of items of one shape. It gives a dense tensor, in which shorter
    # records are padded to the longest.
    #
    # @example
    #   clicks = Tf::IO::FixedLenSequenceFeature.new([], :int64, allow_missing: true)
    #   records = Tf::IO.serialize_example([{ids: [7, 8]}, {ids: 9}])
    #   Tf::IO.parse_example(records, {ids: clicks}) # => {ids: [[7, 8], [9, 0]]}
    class FixedLenSequenceFeature < Feature
      # The shape of one item.
      attr_reader :shape

      # Whether a record may lack it. As in Python, `parse_example` needs this to be true.
      attr_reader :allow_missing

      # The scalar to pad with. nil stands for 0, or the empty string.
      attr_reader :default_value

      # `shape` leaves out the axis along which the items lie.
      def initialize(shape, dtype, allow_missing: false, default_value: nil)
        super(dtype)
        @shape = known_shape(shape, 1)
        @allow_missing = allow_missing
        @default_value = default_value
      end

      # @api private
      def dense_shape = [nil, *shape]

      # @api private
      def row_splits_dtype = :int64

      # @api private
      def dense_default
        invalid!("a FixedLenSequenceFeature needs allow_missing: true") unless allow_missing

        blank = dtype == :string ? "" : 0
        default_with_shape(default_value.nil? ? blank : default_value, [])
      end
    end

    # A feature with any number of values. It gives a SparseTensor.
    #
    # @example
    #   records = Tf::IO.serialize_example([{tags: %w[a b]}, {tags: "c"}])
    #   tags = Tf::IO.parse_example(records, {tags: Tf::IO::VarLenFeature.new(:string)})[:tags]
    #   tags.indices # => [[0, 0], [0, 1], [1, 0]]
    class VarLenFeature < Feature
    end

    # A feature with any number of values. It gives a RaggedTensor, or a vector for one record.
    #
    # @example
    #   records = Tf::IO.serialize_example([{tags: %w[a b]}, {}])
    #   tags = Tf::IO.parse_example(records, {tags: Tf::IO::RaggedFeature.new(:string)})[:tags]
    #   tags.to_a # => [["a", "b"], []]
    class RaggedFeature < Feature
      # Its name in a record. With nil, that is its key among the features.
      attr_reader :value_key

      # The dtype of the result's row splits.
      attr_reader :row_splits_dtype

      # Python's `partitions:`, which adds ragged axes, is not implemented. So `validate:` has
      # nothing to check.
      def initialize(dtype, value_key: nil, partitions: [], row_splits_dtype: :int32,
                     validate: false) # rubocop:disable Lint/UnusedMethodArgument
        super(dtype)
        unsupported!(partitions: partitions != [])
        @value_key = value_key
        @row_splits_dtype = Native.dtype(row_splits_dtype)
        return if @row_splits_dtype in :int32 | :int64

        invalid!("row_splits_dtype must be int32 or int64, got #{@row_splits_dtype}")
      end

      # @api private
      def stored_name(key) = value_key || key
    end
  end
end
