# frozen_string_literal: true

module TensorFlow
  module Data
    # The steps that pass over elements by their positions.
    class Pipeline
      # TensorFlow cuts a longer distance down to an int, and so gives elements that it should skip.
      MAX_SKIP = (2**31) - 1

      def skip(count)
        left = -> { count.negative? ? 0 : [max_size - count, 0].max }
        plain = step(:SkipDataset, count, reads: [count + 1, 1].max, max_size: left)
        return plain if count <= MAX_SKIP

        plain.read_from(skip(MAX_SKIP).at_positions { |position| position >= count - MAX_SKIP })
      end

      def shard(count, index)
        plain = step(:ShardDataset, count, index, reads: count)
        return plain if count <= MAX_SKIP

        plain.read_from(at_positions { |position| (position % count).eq(index) })
      end

      protected

      def at_positions(&wanted)
        kept = enumerate(0).filter(->((position, _)) { wanted.call(position) })
        kept.map(:last.to_proc, nil, spec: @spec)
      end

      # A pipeline with the size of this one, whose passes read the other.
      def read_from(other) = derive { |_attrs, pass| pass ? other.build(pass) : build }
    end
  end
end
