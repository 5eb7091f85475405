# frozen_string_literal: true

module TensorFlow
  module TensorMethods
    # Makes and checks what says where the values of a ragged or a sparse tensor belong. Kernels
    # trust these, so in a graph each result waits for its checks.
    module Partitions
      extend Dispatch::Support

      DTYPES = %i[int32 int64].freeze

      class << self
        def dtype(name)
          dtype = Native.dtype(name)
          return dtype if DTYPES.include?(dtype)

          invalid!("row_splits_dtype must be int32 or int64, got #{dtype}")
        end

        # The splits, once they are known to divide `count` values.
        def splits(given, count)
          splits = vector(given, "row_splits")
          last = as_dtype(count, splits.dtype)
          verified(splits,
                   [Tf.size(splits) > 0, "row_splits cannot be empty"],
                   [splits[...1].eq(0), "row_splits must start at 0"],
                   [splits[1..] >= splits[...-1], "row_splits cannot decrease"],
                   [splits[-1..].eq(last), "the rows must hold all of the values, and no more"])
        end

        def from_lengths(given)
          lengths = vector(given, "row_lengths")
          accumulated(verified(lengths, [lengths >= 0, "row_lengths cannot be negative"]))
        end

        def from_row_ids(given, nrows)
          ids = vector(given, "value_rowids")
          nrows ||= Tf.reduce_max(Tf.concat([ids, tensor([-1], ids.dtype)], 0)) + 1
          nrows = cast_to(of_rank(integers(nrows, "nrows"), 0, "nrows"), ids.dtype)
          nrows = verified(nrows,
                           [nrows >= 0, "nrows cannot be negative"],
                           [ids[1..] >= ids[...-1], "value_rowids must be sorted"],
                           [(ids >= 0) & (ids < nrows), "value_rowids must be from 0 to nrows - 1"])
          counted(ids, nrows)
        end

        # The splits of sorted row numbers, unchecked.
        def counted(ids, nrows)
          accumulated(op(:UnsortedSegmentSum, Tf.ones_like(ids), ids, nrows))
        end

        def accumulated(lengths) = Tf.pad(op(:Cumsum, lengths, 0), [[1, 0]])

        # The splits that group rows into these leading sizes, outermost first. One size needs none.
        def uniform(sizes, dtype)
          (1...sizes.size).map do |axis|
            cast_to(Tf.range(product(sizes.first(axis)) + 1), dtype) * as_dtype(sizes[axis], dtype)
          end
        end

        # The indices of a sparse tensor, once they are known to lie in its shape.
        def indices(indices, values, dense_shape)
          sizes = Tf.stack([Tf.size(values), Tf.size(dense_shape)])
          indices = verified(indices,
                             [dense_shape >= 0, "dense_shape cannot be negative"],
                             [Tf.shape(indices).eq(sizes),
                              "indices must have a row for each value, and a column for each axis"])
          verified(indices, [(indices >= 0) & (indices < dense_shape),
                             "an index lies outside dense_shape"])
        end

        def vector(given, name) = of_rank(integers(given, name), 1, name)

        # Plain Integers become int64.
        def integers(given, name)
          x = Dispatch::Conversion.foreign?(given) ? tensor(given) : plain_integers(given)
          DTYPES.include?(x.dtype) ? x : invalid!("#{name} must be int32 or int64, got #{x.dtype}")
        end

        # An unknown rank is checked when the graph runs.
        def of_rank(x, rank, name)
          x.shape ? ranked(x, rank, name) : op(:EnsureShape, x, shape: [nil] * rank)
        end

        # Each check is a bool tensor that must be all true, and the message if it is not.
        def verified(x, *checks)
          after = checks.filter_map { |holds, message| assertion(holds, message) }
          return x if after.empty?

          Dispatch::Scope.current.dispatch(bind_op(:Identity, x), Operation.hints(after:))
        end

        private

        # The Assert node, or nil if the answer is known already.
        def assertion(holds, message)
          holds = op(:All, Tf.reshape(holds, [-1]), 0)
          case known(holds)
          when false then invalid!(message)
          when nil then Dispatch::Scope.current.perform(bind_op(:Assert, holds, [message]))
          end
        end

        def plain_integers(given)
          holds_tensors = given.is_a?(Array) && given.any?(Tensor)
          tensor(given, (:int64 unless holds_tensors))
        end
      end
    end
  end
end
