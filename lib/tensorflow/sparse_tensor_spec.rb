# frozen_string_literal: true

require_relative "tensor_methods/composite_spec"

module TensorFlow
  # Describes sparse tensors, as a TensorSpec does dense ones. It is frozen.
  #
  # @example
  #   spec = Tf::SparseTensorSpec.new([nil, 3], :int32)
  #   spec.compatible?(Tf::Sparse.from_dense([[0, 0, 5]])) # => true
  class SparseTensorSpec
    include TensorMethods::CompositeSpec

    # The spec with the shape and the dtype of a sparse tensor.
    def self.from_value(value)
      return value.type_spec if value.is_a?(SparseTensor)

      raise InvalidArgumentError, "expected a SparseTensor, got #{value.class}"
    end

    # `shape` is the dense shape. A nil in it lets that axis have any size.
    def initialize(shape, dtype = :float, name: nil)
      describe_values(shape, dtype, name)
      rank = @shape&.size
      @components = [TensorSpec.new([nil, rank], :int64), TensorSpec.new([nil], dtype),
                     TensorSpec.new([rank], :int64)].freeze
      freeze
    end

    # @api private
    attr_reader :components

    # @api private
    def kind = :sparse

    # @api private
    def with_shape(shape) = SparseTensorSpec.new(shape, dtype)

    # @api private
    # The value of these components, which must fit each other and this spec.
    def checked(parts)
      indices, values, dense_shape = parts
      sizes = shape.to_a.each_with_index.filter_map do |size, axis|
        [dense_shape[axis].eq(size), "axis #{axis} must have size #{size}"] if size
      end
      SparseTensor.new(indices, values, TensorMethods::Partitions.verified(dense_shape, *sizes))
    end

    private

    def settings = {shape:, dtype:}
    def restore_fields(shape, dtype, name) = initialize(shape, dtype, name:)
    def assemble(tensors) = SparseTensor.assemble(tensors, shape)
    def describing(specs) = SparseTensorSpec.new(shape, specs[1].dtype)

    def converted(value)
      return value if value.is_a?(SparseTensor)

      Sparse.from_dense(TensorSpec.new(shape, dtype).convert(value))
    end
  end
end
