# frozen_string_literal: true

module TensorFlow
  module Data
    # Slices and stacks ragged and sparse tensors by their rows. Cutting or stacking their
    # components would be wrong, so each is encoded as one dense tensor of variants for that step.
    module CompositeRows
      extend Dispatch::Support

      Composites = Dispatch::Composites

      class << self
        # The spec of one row of a value, or of a spec.
        def row_spec(x)
          invalid!("a scalar has no rows to split it into") if x.shape == []
          shape = x.shape&.drop(1)
          case x
          when RaggedTensor, RaggedTensorSpec
            x.type_spec.with_shape(shape, ragged_rank: [x.ragged_rank - 1, 0].max)
          when SparseTensor, SparseTensorSpec then x.type_spec.with_shape(shape)
          else TensorSpec.new(shape, x.dtype)
          end
        end

        # The spec of `rows` such elements together.
        def batch_spec(spec, rows)
          shape = spec.shape && [rows, *spec.shape]
          case spec
          when RaggedTensorSpec then spec.with_shape(shape, ragged_rank: spec.ragged_rank + 1)
          when SparseTensorSpec then spec.with_shape(shape)
          else TensorSpec.new(shape, spec.dtype)
          end
        end

        # The specs, where each dense one with an unknown size is ragged as far as that axis.
        def ragged_specs(specs, row_splits_dtype)
          Composites.map(specs) do |spec|
            ragged_rank = spec.shape&.rindex(nil) if spec.is_a?(TensorSpec)
            next spec unless ragged_rank

            RaggedTensorSpec.new(spec.shape, spec.dtype, ragged_rank:, row_splits_dtype:)
          end
        end

        # A dense tensor with an item for each row.
        def encode_rows(x)
          case x
          when RaggedTensor
            op(:RaggedTensorToVariant, x.nested_row_splits, x.flat_values, batched_input: true)
          when SparseTensor
            invalid!("a sparse tensor needs rank 2 or more to be sliced") if x.shape.size < 2
            op(:SerializeManySparse, *Sparse.reorder(x).components, out_type: :variant)
          else x
          end
        end

        # A dense tensor that stacks with those of other values of this spec.
        def encode(spec, x)
          case spec
          when RaggedTensorSpec
            values, *nested = spec.components_of(spec.convert(x))
            op(:RaggedTensorToVariant, nested, values,
               batched_input: false, Tsplits: spec.row_splits_dtype)
          when SparseTensorSpec
            op(:SerializeSparse, *spec.convert(x).components, out_type: :variant)
          else x
          end
        end

        # The value of this spec, from one encoded item or from a stack of them.
        def decode(spec, encoded, stacked:)
          return encoded if spec.is_a?(TensorSpec)

          parts = decoded_components(spec, encoded, stacked)
          shaped = spec.components.zip(parts).map do |wanted, part|
            Dispatch::Shapes.enforce(wanted.shape, part)
          end
          spec.with_components(shaped)
        end

        # A lambda of an element, which yields each of its items with that item's spec.
        def itemwise(specs, &change)
          lambda do |element|
            pairs = Composites.flatten(specs).zip(Composites.flatten_like(specs, element))
            Composites.pack(specs, pairs.map { |spec, item| change.call(spec, item) })
          end
        end

        private

        def decoded_components(spec, encoded, stacked)
          return op(:DeserializeSparse, encoded, dtype: spec.dtype) if spec.is_a?(SparseTensorSpec)

          nested, values = op(:RaggedTensorFromVariant, encoded,
                              input_ragged_rank: spec.ragged_rank - (stacked ? 1 : 0),
                              output_ragged_rank: spec.ragged_rank,
                              Tvalues: spec.dtype, Tsplits: spec.row_splits_dtype)
          [values, *nested]
        end
      end
    end
    private_constant :CompositeRows
  end
end
