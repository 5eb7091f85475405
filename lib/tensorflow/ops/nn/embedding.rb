# frozen_string_literal: true

module TensorFlow
  # Embeddings.
  module NN
    class << self
      # An Array of tensors is one table in shards: row i is in shard i % n.
      def embedding_lookup(params, ids, max_norm: nil)
        ids = tensor(ids)
        shards = params.is_a?(Array) && params.any? && params.all? { tensor?(_1) } ? params : [params]
        rows = shards.size == 1 ? Tf.gather(shards.first, ids) : sharded_lookup(shards, ids)
        max_norm ? Tf.clip_by_norm(rows, max_norm, axes: [*rank_of(ids)...rank_of(rows)]) : rows
      end

      private

      def sharded_lookup(shards, ids)
        flat = Tf.reshape(ids, [-1])
        owners = cast_to(flat % shards.size, :int32)
        local_ids, positions = [floor_div(flat, shards.size), Tf.range(Tf.size(flat))].map do |values|
          Tf.dynamic_partition(values, owners, shards.size)
        end
        rows = Tf.dynamic_stitch(positions, shards.zip(local_ids).map { |shard, own| Tf.gather(shard, own) })
        Tf.reshape(rows, dims(ids) + dims(rows).drop(1))
      end
    end
  end
end
