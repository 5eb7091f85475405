# frozen_string_literal: true

module TensorFlow
  module TensorMethods
    # Between a ragged tensor and a dense one whose rows are padded to one length.
    module RaggedPadding
      extend Dispatch::Support

      # As a size for the op: that of the longest row.
      LONGEST = -1

      class << self
        def pad(ragged, default_value, shape)
          values = ragged.flat_values
          default_value = default_value.nil? ? Tf.zeros([], dtype: values.dtype) : default_value
          sizes = target_sizes(shape, ragged.shape)
          dense = op(:RaggedTensorToTensor, sizes, values, tensor(default_value, values.dtype),
                     ragged.nested_row_splits,
                     row_partition_types: ["ROW_SPLITS"] * ragged.ragged_rank)
          Dispatch::Shapes.enforce(static_shape(ragged.shape, shape), dense)
        end

        def unpad(dense, lengths, padding, ragged_rank, dtype)
          invalid!("give lengths: or padding:, not both") unless lengths.nil? || padding.nil?

          sizes = dims(dense)
          outer = sizes.first(ragged_rank)
          rows = Tf.reshape(dense, [product(outer), *sizes.drop(ragged_rank)])
          lengths = unpadded_lengths(rows, padding) unless padding.nil?
          values, splits = lengths ? cut(rows, lengths, dtype) : whole(rows, dtype)
          RaggedTensor.over(values, [*Partitions.uniform(outer, dtype), splits])
        end

        private

        def target_sizes(shape, own)
          return tensor(LONGEST, :int64) if shape.nil?

          sizes = shape.is_a?(Array) ? shape.map { |size| size || LONGEST } : shape
          sizes = Partitions.vector(sizes, "shape")
          unless own.nil? || Dispatch::Shapes.compatible?(sizes.shape, [own.size])
            invalid!("shape must have #{own.size} sizes, got #{sizes.shape.first}")
          end
          Partitions.verified(sizes, [sizes >= LONGEST, "shape cannot have a negative size"])
        end

        def static_shape(own, wanted)
          return own if wanted.nil?
          return unless own && wanted.is_a?(Array)

          own.zip(wanted).map do |size, target|
            next size if target.nil? || LONGEST.eql?(target)

            target if target.is_a?(Integer)
          end
        end

        def whole(rows, dtype)
          count, width, *inner = dims(rows)
          [Tf.reshape(rows, [count * width, *inner]), *Partitions.uniform([count, width], dtype)]
        end

        def cut(rows, lengths, dtype)
          count, width = dims(rows).first(2).map { |size| as_dtype(size, :int64) }
          lengths = cast_to(Partitions.vector(lengths, "lengths"), :int64)
          one_each = Tf.size(lengths, out_type: :int64).eq(count)
          lengths = Partitions.verified(lengths, [one_each, "lengths must have one for each row"])
          lengths = greater_of(lesser_of(lengths, width), 0)
          kept = op(:Where, Tf.range(width) < Tf.expand_dims(lengths, 1))
          [Tf.gather_nd(rows, kept), cast_to(Partitions.accumulated(lengths), dtype)]
        end

        # Each row ends after its last item that is not all padding.
        def unpadded_lengths(rows, padding)
          padding = ranked(tensor(padding, rows.dtype), 0..(rows.num_dims - 2), "padding")
          real = op(:Any, rows.ne(padding), tensor([*2...rows.num_dims], :int32))
          Tf.reduce_max(cast_to(real, :int32) * (Tf.range(dims(rows)[1]) + 1), axis: 1)
        end
      end
    end
  end
end
