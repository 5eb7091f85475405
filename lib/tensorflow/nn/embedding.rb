# frozen_string_literal: true

module TensorFlow
  # Embeddings.
  module NN
    class << self
      # An Array of tensors is one table in shards: each holds the rows after those of the one before.
      def embedding_lookup(params, ids, max_norm: nil)
        ids = tensor(ids)
        shards = params.is_a?(Array) && params.any? && params.all? { tensor?(_1) } ? params : [params]
        rows = shards.size == 1 ? Tf.gather(shards.first, ids) : sharded_lookup(shards, ids)
        max_norm ? Tf.clip_by_norm(rows, max_norm, axes: [*rank_of(ids)...rank_of(rows)]) : rows
      end

      private

      def sharded_lookup(shards, ids)
        flat = cast_to(Tf.reshape(ids, [-1]), :int64)
        starts = cast_to(Math.cumsum(shards.map { |shard| dims(shard).first }, exclusive: true), :int64)
        owners = Tf.searchsorted(starts, flat, side: :right) - 1
        local_ids, positions = [flat - Tf.gather(starts, owners), Tf.range(Tf.size(flat))].map do |values|
          Tf.dynamic_partition(values, owners, shards.size)
        end
        rows = Tf.dynamic_stitch(positions, shards.zip(local_ids).map { |shard, own| Tf.gather(shard, own) })
        Tf.reshape(rows, dims(ids) + dims(rows).drop(1))
      end
    end
  end
end
