# frozen_string_literal: true

require_relative "sparse_tensor_spec"
require_relative "tensor_methods/element_format"
require_relative "tensor_methods/nested_arrays"
require_relative "tensor_methods/partitions"

module TensorFlow
  # An immutable tensor that holds only some of its elements, each with its position. The rest count
  # as zero.
  #
  # Traced functions, datasets and models take and give it. Apart from those in `Tf::Sparse`, other
  # functions need `Tf::Sparse.to_dense`.
  #
  # @example
  #   sparse = Tf::SparseTensor.new([[0, 1], [1, 2]], [5, 7], [2, 3])
  #   Tf::Sparse.to_dense(sparse) # => [[0, 5, 0], [0, 0, 7]]
  class SparseTensor
    include Dispatch::Support
    include Dispatch::Structure::Composite
    include TensorMethods::CompositeStorage

    Partitions = TensorMethods::Partitions
    private_constant :Partitions

    # An int64 matrix, with the position of each value as a row.
    attr_reader :indices

    # The elements that it holds, as a vector.
    attr_reader :values

    # The size of each axis, as an int64 vector.
    attr_reader :dense_shape

    # @api private
    # One with these components, unchecked. `shape` is what is known of a symbolic one's.
    def self.assemble(components, shape = nil)
      allocate.tap { |sparse| sparse.__send__(:hold, *components, shape) }
    end

    # The three arguments go by position or by name. Each index must lie inside `dense_shape`.
    def initialize(*arguments, **named)
      indices, values, dense_shape = in_order(arguments, named)
      values = Partitions.of_rank(tensor(values), 1, "values")
      shape = known(dense_shape) if dense_shape.is_a?(Array)
      dense_shape = cast_to(Partitions.vector(dense_shape, "dense_shape"), :int64)
      indices = Partitions.indices(index_matrix(indices, dense_shape), values, dense_shape)
      hold(indices, values, dense_shape, shape)
    end

    # The type of the values, as a Symbol.
    def dtype = values.dtype

    # `dense_shape` as an Array. In a trace, a size that is not known yet is nil.
    def shape
      rank = dense_shape.shape&.first
      known(dense_shape) || @shape&.dup || (rank && ([nil] * rank))
    end

    # The same positions with other values, of which there must be as many.
    #
    # @example
    #   sparse = Tf::Sparse.from_dense([0, 2, 0, 3])
    #   Tf::Sparse.to_dense(sparse.with_values(sparse.values * 10)) # => [0, 20, 0, 30]
    def with_values(new_values)
      with_components(SparseTensor.new(indices, new_values, dense_shape).components)
    end

    # True for a sparse tensor of the same dtype and shape that holds the same values at the same
    # positions, in any order.
    def ==(other)
      return true if equal?(other)
      return false unless other.is_a?(SparseTensor) && dense_shape == other.dense_shape
      return false if [*components, *other.components].any?(SymbolicTensor)

      own, theirs = Dispatch::Scope.eagerly { [self, other].map { Sparse.reorder(_1).components } }
      own == theirs
    end

    # A Hash of the plain indices, values and dense shape, as for JSON.
    def as_json(*) = %w[indices values dense_shape].zip(components.map(&:as_json)).to_h

    # {#as_json} as text.
    def to_json(*arguments)
      Loading.library("json")
      as_json.to_json(*arguments)
    end

    # The shape, the dtype, the indices and the values. Of many it shows only the first and last.
    def inspect
      head = "#{self.class} shape=#{shape.inspect} dtype=#{dtype.inspect}"
      readable = components.none?(SymbolicTensor) && TensorMethods::ElementFormat.readable?(dtype)
      return "#<#{head}>" unless readable

      "#<#{head} indices=#{excerpt(indices)} values=#{excerpt(values)}>"
    end
    alias to_s inspect

    # @api private
    # In Python's order.
    def components = [indices, values, dense_shape]

    # @api private
    def with_components(parts)
      parts.all?(Tensor) ? SparseTensor.assemble(parts, shape) : type_spec.with_components(parts)
    end

    # @api private
    def type_spec = SparseTensorSpec.new(shape, dtype)

    # @api private
    def elements = values

    # @api private
    def with_elements(elements) = with_components([indices, elements, dense_shape])

    # @api private
    def densifying_advice = "convert it with Tf::Sparse.to_dense"

    private

    def hold(indices, values, dense_shape, shape)
      @indices = indices
      @values = values
      @dense_shape = dense_shape
      @shape = shape
      freeze
    end

    def in_order(arguments, named)
      missing = %i[indices values dense_shape].drop(arguments.size)
      if arguments.size > 3 || named.keys.sort != missing.sort
        raise ArgumentError, "a SparseTensor takes indices, values and dense_shape"
      end

      arguments + named.values_at(*missing)
    end

    # An empty Array cannot show the length of its rows.
    def index_matrix(indices, dense_shape)
      return Tf.zeros([0, *dims(dense_shape)], dtype: :int64) if [].eql?(indices)

      cast_to(Partitions.of_rank(Partitions.integers(indices, "indices"), 2, "indices"), :int64)
    end

    def excerpt(part) = Dispatch::Scope.eagerly { TensorMethods::NestedArrays.excerpt(part) }
    def stored_fields = components
    def restore_fields(...) = initialize(...)
  end
end
