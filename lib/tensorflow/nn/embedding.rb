# frozen_string_literal: true

module TensorFlow
  # Embeddings.
  module NN
    class << self
      # The rows of the table `params` at `ids`. The result has the shape of `ids`, and then that of
      # a row. With `max_norm:`, a row with a greater Euclidean norm is scaled down to it.
      #
      # An Array of tensors is one table in shards: each holds the rows after those of the one
      # before.
      #
      # @example
      #   table = Tf.constant([[0.0, 1.0], [3.0, 4.0]])
      #   Tf::NN.embedding_lookup(table, [1, 0, 1]) # => [[3.0, 4.0], [0.0, 1.0], [3.0, 4.0]]
      #   Tf::NN.embedding_lookup(table, [1], max_norm: 1.0) # => [[0.6, 0.8]]
      #   Tf::NN.embedding_lookup([table, table * 10], [3]) # => [[30.0, 40.0]]
      def embedding_lookup(params, ids, max_norm: nil)
        ids = tensor(ids)
        shards = shards?(params) ? params : [params]
        rows = shards.size == 1 ? Tf.gather(shards.first, ids) : sharded_lookup(shards, ids)
        return rows unless max_norm

        Tf.clip_by_norm(rows, max_norm, axes: [*rank_of(ids)...rank_of(rows)])
      end

      private

      # An Array of plain values is one table instead.
      def shards?(params) = params.is_a?(Array) && params.any? && params.all? { tensor?(_1) }

      # Each shard looks up its own ids, and the rows are then put back in the order of all ids.
      def sharded_lookup(shards, ids)
        flat_ids = cast_to(Tf.reshape(ids, [-1]), :int64)
        shard_sizes = shards.map { |shard| dims(shard).first }
        first_ids = cast_to(Math.cumsum(shard_sizes, exclusive: true), :int64)
        owners = Tf.searchsorted(first_ids, flat_ids, side: :right) - 1
        local_ids = flat_ids - Tf.gather(first_ids, owners)
        ids_by_shard = Tf.dynamic_partition(local_ids, owners, shards.size)
        positions_by_shard = Tf.dynamic_partition(Tf.range(Tf.size(flat_ids)), owners, shards.size)
        rows_by_shard = shards.zip(ids_by_shard).map { |shard, own_ids| Tf.gather(shard, own_ids) }
        rows = Tf.dynamic_stitch(positions_by_shard, rows_by_shard)
        Tf.reshape(rows, dims(ids) + dims(rows).drop(1))
      end
    end
  end
end
