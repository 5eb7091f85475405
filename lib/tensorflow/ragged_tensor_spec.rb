# frozen_string_literal: true

require_relative "tensor_methods/composite_spec"

module TensorFlow
  # Describes ragged tensors, as a TensorSpec does dense ones. It is frozen.
  #
  # @example
  #   spec = Tf::RaggedTensorSpec.new([nil, nil], :int32)
  #   total = Tf.function(input_signature: [spec]) { |rows| rows.flat_values.sum }
  #   total.call([[1, 2], [3]]) # => 6
  class RaggedTensorSpec
    include TensorMethods::CompositeSpec

    # How many axes after the first are ragged. With 0 it describes one row of a ragged tensor,
    # which is dense, and a batch of such rows is ragged again.
    attr_reader :ragged_rank

    # The dtype of the splits: `:int64` or `:int32`.
    attr_reader :row_splits_dtype

    # The spec with the shape, the dtypes and the ragged rank of a ragged tensor.
    def self.from_value(value)
      return value.type_spec if value.is_a?(RaggedTensor)

      raise InvalidArgumentError, "expected a RaggedTensor, got #{value.class}"
    end

    # @api private
    # The shape that components or their specs make up.
    def self.shape_of(components)
      flat, *nested = components.map(&:shape)
      return flat if flat.nil? || nested.empty?

      [nested.first&.first&.pred, *[nil] * nested.size, *flat.drop(1)]
    end

    # Without `ragged_rank:`, every axis after the first is ragged.
    def initialize(shape, dtype = :float, ragged_rank: nil, row_splits_dtype: :int64, name: nil)
      describe_values(shape, dtype, name)
      @ragged_rank = ragged_rank || (@shape && (@shape.size - 1))
      @row_splits_dtype = TensorMethods::Partitions.dtype(row_splits_dtype)
      check_ragged_rank
      @components = component_specs.freeze
      freeze
    end

    # @api private
    attr_reader :components

    # @api private
    def kind = :ragged

    # @api private
    def components_of(other)
      ragged_rank.zero? && (other in Tensor | TensorSpec) ? [other] : super
    end

    # @api private
    def with_shape(shape, ragged_rank: @ragged_rank)
      RaggedTensorSpec.new(shape, dtype, ragged_rank:, row_splits_dtype:)
    end

    # @api private
    # The value of these components, which must fit each other and this spec.
    def checked(parts)
      values, *nested = parts
      convert(nested.empty? ? values : RaggedTensor.from_nested_row_splits(values, nested))
    end

    private

    def settings = {shape:, dtype:, ragged_rank:, row_splits_dtype:}

    def restore_fields(shape, dtype, ragged_rank, row_splits_dtype, name)
      initialize(shape, dtype, ragged_rank:, row_splits_dtype:, name:)
    end

    def check_ragged_rank
      limit = shape ? [shape.size, 1].max : Dispatch::Shapes::MAX_RANK
      return if ragged_rank.is_a?(Integer) && (0...limit).cover?(ragged_rank)

      invalid!("ragged_rank #{ragged_rank.inspect} does not suit the shape #{shape.inspect}")
    end

    def component_specs
      return [TensorSpec.new(shape, dtype)] if ragged_rank.zero?

      counts = [shape&.first&.succ, *[nil] * (ragged_rank - 1)]
      [TensorSpec.new(shape && [nil, *shape.drop(ragged_rank + 1)], dtype),
       *counts.map { |count| TensorSpec.new([count], row_splits_dtype) }]
    end

    def assemble(tensors) = RaggedTensor.over(tensors.first, tensors.drop(1))

    def describing(specs)
      RaggedTensorSpec.new(RaggedTensorSpec.shape_of(specs), specs.first.dtype,
                           ragged_rank:, row_splits_dtype:)
    end

    def converted(value)
      return components.first.convert(value) if ragged_rank.zero?

      ragged = value.is_a?(RaggedTensor) ? value : from_plain(value)
      return ragged unless ragged.ragged_rank == ragged_rank

      nested = ragged.nested_row_splits.map.with_index(1) { |splits, axis| fitted(splits, axis) }
      RaggedTensor.over(ragged.flat_values, nested)
    end

    def from_plain(value)
      return RaggedTensor.from_tensor(tensor(value, dtype), ragged_rank:) unless value.is_a?(Array)

      items, nested = TensorMethods::NestedArrays.split(value, ragged_rank)
      RaggedTensor.over(components.first.convert(items), nested.map { tensor(_1, :int64) })
    end

    # The shape may give a size even to a ragged axis.
    def fitted(splits, axis)
      splits = cast_to(splits, row_splits_dtype)
      size = shape&.at(axis) or return splits

      even = (splits[1..] - splits[...-1]).eq(size)
      TensorMethods::Partitions.verified(splits, [even, "axis #{axis} must have size #{size}"])
    end
  end
end
