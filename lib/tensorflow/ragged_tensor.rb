# frozen_string_literal: true

require_relative "ragged_tensor_spec"
require_relative "tensor_methods/element_format"
require_relative "tensor_methods/nested_arrays"
require_relative "tensor_methods/partitions"
require_relative "tensor_methods/ragged_index"
require_relative "tensor_methods/ragged_padding"

module TensorFlow
  # An immutable tensor whose rows may differ in length. It holds all the values in one dense
  # tensor, and the places where that splits into rows. `Tf::Ragged.constant` makes one from Arrays.
  #
  # Traced functions, datasets and models take and give it. Other functions need `to_tensor`, or
  # `Tf::Ragged.map_flat_values`.
  #
  # @example
  #   rows = Tf::RaggedTensor.from_row_lengths([1, 2, 3], [2, 0, 1])
  #   rows.to_a      # => [[1, 2], [], [3]]
  #   rows.to_tensor # => [[1, 2], [0, 0], [3, 0]]
  class RaggedTensor
    include Dispatch::Support
    include Dispatch::Structure::Composite
    include TensorMethods::AsJSON
    include TensorMethods::CompositeStorage

    Partitions = TensorMethods::Partitions
    private_constant :Partitions

    class << self
      include Dispatch::Support

      private :new

      # Row `i` has the values from `row_splits[i]` up to `row_splits[i + 1]`. Here and below,
      # `values` may be ragged itself, which gives one more ragged axis.
      #
      # @example
      #   Tf::RaggedTensor.from_row_splits([1, 2, 3], [0, 1, 3]).to_a # => [[1], [2, 3]]
      def from_row_splits(values, row_splits)
        values = rows_of(values)
        count = values.is_a?(RaggedTensor) ? values.nrows : Tf.shape(values, out_type: :int64)[0]
        over(values, [Partitions.splits(row_splits, count)])
      end

      # Row `i` has the next `row_lengths[i]` values.
      def from_row_lengths(values, row_lengths)
        from_row_splits(values, Partitions.from_lengths(row_lengths))
      end

      # Value `i` goes to row `value_rowids[i]`, and those must be sorted. `nrows:` allows empty
      # rows at the end.
      #
      # @example
      #   Tf::RaggedTensor.from_value_rowids([7, 8], [0, 2], nrows: 4).to_a # => [[7], [], [8], []]
      def from_value_rowids(values, value_rowids, nrows: nil)
        from_row_splits(values, Partitions.from_row_ids(value_rowids, nrows))
      end

      # As `from_row_splits`, with an Array of splits for the ragged axes, outermost first.
      def from_nested_row_splits(flat_values, nested_row_splits)
        invalid!("nested_row_splits must be an Array") unless nested_row_splits.is_a?(Array)

        nested_row_splits.reverse.reduce(rows_of(flat_values)) do |values, splits|
          from_row_splits(values, splits)
        end
      end

      # The rows of a dense tensor, cut to `lengths:` or without the `padding:` at their ends. With
      # a higher `ragged_rank:`, those apply to the innermost ragged axis.
      #
      # @example
      #   Tf::RaggedTensor.from_tensor([[1, 0, 2], [3, 0, 0]], padding: 0).to_a
      #   # => [[1, 0, 2], [3]]
      def from_tensor(tensor, lengths: nil, padding: nil, ragged_rank: 1, row_splits_dtype: :int64)
        ragged_rank = known_integer(ragged_rank, "ragged_rank")
        invalid!("ragged_rank must be at least 1, got #{ragged_rank}") if ragged_rank < 1

        dense = ranked(tensor, (ragged_rank + 1).., "tensor")
        dtype = Partitions.dtype(row_splits_dtype)
        TensorMethods::RaggedPadding.unpad(dense, lengths, padding, ragged_rank, dtype)
      end

      # The rows of a sparse matrix, whose values must fill each row from its start.
      def from_sparse(st_input)
        sparse = Sparse.reorder(st_input)
        invalid!("from_sparse needs a matrix") unless [nil, 2].include?(sparse.shape&.size)

        rows, columns = Tf.unstack(sparse.indices, num: 2, axis: 1)
        splits = Partitions.counted(rows, sparse.dense_shape[0])
        no_gaps = columns.eq(Tf.range(splits[-1]) - Tf.gather(splits, rows))
        over(sparse.values, [Partitions.verified(splits, [no_gaps, "a row has a gap"])])
      end

      # @api private
      # Adds ragged axes to dense or ragged values, unchecked. The innermost splits set the dtype.
      def over(values, nested_row_splits)
        return values if nested_row_splits.empty?

        flat, *inner = values.is_a?(RaggedTensor) ? values.components : [values]
        nested = nested_row_splits + inner
        new(flat, nested.map { |splits| cast_to(splits, nested.last.dtype) })
      end

      private

      def rows_of(values) = values.is_a?(RaggedTensor) ? values : ranked(values, 1.., "values")
    end

    # The innermost values, as one dense tensor.
    attr_reader :flat_values

    # The `row_splits` of each ragged axis, outermost first.
    attr_reader :nested_row_splits

    # @api private
    def initialize(flat_values, nested_row_splits)
      @flat_values = flat_values
      @nested_row_splits = nested_row_splits.freeze
      freeze
    end

    # The type of the values, as a Symbol.
    def dtype = flat_values.dtype

    # The size of each axis, with nil for a ragged one.
    #
    # @example
    #   Tf::Ragged.constant([[1, 2], [3]]).shape # => [2, nil]
    def shape = RaggedTensorSpec.shape_of(components)

    # How many axes are ragged.
    def ragged_rank = nested_row_splits.size

    # All rows joined into one. It is ragged itself if there are several ragged axes.
    def values = RaggedTensor.over(flat_values, nested_row_splits.drop(1))

    # Where each row starts among `values`, and then where the last one ends.
    def row_splits = nested_row_splits.first

    # The number of rows, as a scalar tensor.
    def nrows = Tf.size(row_splits, out_type: row_splits.dtype) - 1

    # The length of each row. For a later ragged `axis:`, the lengths are ragged themselves.
    #
    # @example
    #   Tf::Ragged.constant([[1, 2], [3]]).row_lengths # => [2, 1]
    def row_lengths(axis: 1)
      axis = axis_in(axis, shape&.size || (ragged_rank + 1))
      invalid!("axis #{axis} is not ragged") unless axis.between?(1, ragged_rank)

      *outer, splits = nested_row_splits.first(axis)
      RaggedTensor.over(splits[1..] - splits[...-1], outer)
    end

    # The number of the row that each of `values` is in.
    def value_rowids = Tf.repeat(Tf.range(nrows), row_lengths, axis: 0)

    # The shape of the smallest dense tensor that holds it, as a vector.
    def bounding_shape
      longest = nested_row_splits.map do |splits|
        Tf.reduce_max(Tf.pad(splits[1..] - splits[...-1], [[1, 0]]))
      end
      inner = Tf.shape(flat_values, out_type: row_splits.dtype)[1..]
      Tf.concat([Tf.stack([nrows, *longest]), inner], 0)
    end

    # The same rows with other `values`, of which there must be as many.
    def with_values(new_values) = RaggedTensor.from_row_splits(new_values, row_splits)

    # The same rows with other `flat_values`, of which there must be as many.
    #
    # @example
    #   rows = Tf::Ragged.constant([[1, 2], [3]])
    #   rows.with_flat_values(rows.flat_values * 10).to_a # => [[10, 20], [30]]
    def with_flat_values(new_values)
      *outer, innermost = nested_row_splits
      RaggedTensor.over(RaggedTensor.from_row_splits(new_values, innermost), outer)
    end

    # One row for an Integer, and further indices go into that row. A Range, a list of row numbers
    # or a bool vector gives a ragged tensor of those rows.
    #
    # @example
    #   rows = Tf::Ragged.constant([[1, 2], [], [3]])
    #   rows[0]        # => [1, 2]
    #   rows[0, -1]    # => 2
    #   rows[1..].to_a # => [[], [3]]
    def [](index, *rest) = TensorMethods::RaggedIndex.apply(self, index, rest)

    # Yields each row. Without a block it gives an Enumerator.
    def each
      return enum_for(:each) unless block_given?

      nrows.value.times { |index| yield self[index] }
      self
    end

    # A dense tensor, whose short rows end in `default_value:`, or else in zeros or empty strings.
    # `shape:` pads or cuts the first axis and the ragged ones, and nil in it keeps the longest.
    #
    # @example
    #   rows = Tf::Ragged.constant([[1, 2, 3], [4]])
    #   rows.to_tensor(default_value: -1, shape: [nil, 2]) # => [[1, 2], [4, -1]]
    def to_tensor(default_value: nil, shape: nil)
      TensorMethods::RaggedPadding.pad(self, default_value, shape)
    end

    # A SparseTensor with the same values in the same places.
    def to_sparse
      # The op's own values have no gradient.
      indices, _values, dense_shape = op(:RaggedTensorToSparse, nested_row_splits, flat_values)
      SparseTensor.assemble([indices, Tf.reshape(flat_values, [-1]), dense_shape], shape)
    end

    # A copy of the rows as nested Arrays of plain values.
    def to_a = TensorMethods::NestedArrays.join(flat_values.value, nested_row_splits.map(&:value))
    # The same as {#to_a}.
    alias value to_a

    # True for a ragged tensor with the same dtype, ragged rank, rows and values.
    def ==(other)
      return false unless other.is_a?(RaggedTensor) && flat_values == other.flat_values

      equal?(other) || nested_row_splits.map(&:value) == other.nested_row_splits.map(&:value)
    end

    # The shape, the dtype and the rows. Of a large one it shows only the ends of each axis.
    def inspect
      head = "#{self.class} shape=#{shape.inspect} dtype=#{dtype.inspect}"
      readable = components.none?(SymbolicTensor) && TensorMethods::ElementFormat.readable?(dtype)
      rows = Dispatch::Scope.eagerly { TensorMethods::NestedArrays.excerpt(self) } if readable
      "#<#{[head, *rows].join(" ")}>"
    end
    alias to_s inspect

    # @api private
    # In Python's order.
    def components = [flat_values, *nested_row_splits]

    # @api private
    def with_components(parts)
      return type_spec.with_components(parts) unless parts.all?(Tensor)

      RaggedTensor.over(parts.first, parts.drop(1))
    end

    # @api private
    def type_spec = RaggedTensorSpec.new(shape, dtype, ragged_rank:, row_splits_dtype:)

    # @api private
    def elements = flat_values

    # @api private
    def with_elements(elements) = RaggedTensor.over(elements, nested_row_splits)

    # @api private
    def densifying_advice = "pad it with to_tensor, or use Tf::Ragged.map_flat_values"

    private

    def row_splits_dtype = row_splits.dtype
    def stored_fields = components

    def restore_fields(values, splits, *inner)
      checked = RaggedTensor.from_nested_row_splits(values, [splits, *inner])
      initialize(checked.flat_values, checked.nested_row_splits)
    end
  end
end
