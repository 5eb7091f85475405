# frozen_string_literal: true

module TensorFlow
  module Data
    # The steps that gather elements into groups, or take groups apart.
    class Pipeline
      # TensorFlow takes a range that stops here for endless.
      ENDLESS_STOP = (2**63) - 1
      # The padding op reserves a slot for each element of a batch, and aborts if it cannot.
      MAX_PADDED_BATCH = 2**20
      BUCKET_NUMBER = TensorSpec.new([], :int64)
      BUCKET = TensorSpec.new([], :variant)

      # A map pads to the fixed sizes, since the batching op crashes if it cannot allocate them.
      def padded_batch(size, drop_remainder, padding)
        padding.check_against(@spec)
        return bucket(Buckets.single(size, padding), drop_remainder) if size > MAX_PADDED_BATCH

        source = padding.sized? ? map(->(element) { padding.apply(element) }, nil) : self
        source.batch_to_longest(size, drop_remainder, padding.values(source.spec))
      end

      def bucket(buckets, drop_remainder)
        return Stream.of(self).bucket(buckets, drop_remainder) if Dispatch::Composites.any?(@spec)

        placed = map(->(element) { buckets.place(element) }, nil)
        placed.batch_by_number(buckets, drop_remainder).map(:last.to_proc, nil)
      end

      def unbatch
        rows = Dispatch::Composites.map(@spec) { |spec| CompositeRows.row_spec(spec) }
        return split_rows(rows) unless Dispatch::Composites.any?(@spec)

        encoder = CompositeRows.itemwise(@spec) { |_, x| CompositeRows.encode_rows(x) }
        map(encoder, nil).unbatch.decode(Dispatch::Structure.sorted(rows), stacked: false)
      end

      def enumerate(start) = Sources.zip([Sources.range(start, ENDLESS_STOP, 1, :int64), self])

      protected

      def batch_to_longest(size, drop_remainder, values)
        derive(spec: batch_specs(@spec, size, drop_remainder)) do |attrs, pass|
          padded_batches(build(pass), size, drop_remainder, values, attrs)
        end
      end

      # Each element is a pair of a bucket's number and a value.
      def batch_by_number(buckets, drop_remainder)
        spec = batch_specs(@spec, nil, false)
        sizes = buckets.batch_sizes.map { |size| size.clamp(..MAX_BATCH) }
        size_of = ->(number) { Tf.gather(tensor(sizes, :int64), number) }
        batches_of = bucket_batcher(spec, size_of, drop_remainder, buckets.padding)
        functions = {key_func: trace(&:first),
                     reduce_func: trace_of(BUCKET_NUMBER, BUCKET, &batches_of),
                     window_size_func: trace_of(BUCKET_NUMBER, &size_of)}
        step(:GroupByWindowDataset, *functions.values.map(&:captured_inputs), spec:, **functions)
      end

      private

      def bucket_batcher(spec, size_of, drop_remainder, padding)
        specs = Dispatch::Structure.flatten(spec)
        attrs = {output_types: specs.map(&:dtype), output_shapes: specs.map(&:shape)}
        values = padding && [tensor(0, :int64), *padding.values(@spec.last)]
        lambda do |number, bucket|
          # The batching op is told only of the elements that came, since it reserves slots.
          size = op(:DatasetCardinality, bucket)
          bucket = emptied_unless(size.eq(size_of.call(number)), bucket) if drop_remainder
          next op(:BatchDatasetV2, bucket, size, false, attrs) unless values

          padded_batches(bucket, size, false, values, attrs)
        end
      end

      # A count of -1 takes all.
      def emptied_unless(full, bucket) = op(:TakeDataset, bucket, -cast_to(full, :int64), @attrs)

      def padded_batches(dataset, size, drop_remainder, values, attrs)
        shapes = Dispatch::Structure.flatten(@spec).map do |spec|
          tensor(spec.shape.map { |length| length || -1 }, :int64)
        end
        op(:PaddedBatchDatasetV2, dataset, size, shapes, values, drop_remainder,
           attrs.slice(:output_shapes))
      end

      def split_rows(spec)
        # TensorFlow reads on until a batch has rows.
        has_rows = Dispatch::Structure.flatten(@spec).any? { |own| own.shape&.first&.positive? }
        reads = has_rows ? 1 : Float::INFINITY
        step(:UnbatchDataset, spec:, reads:, max_size: -> { product_of_sizes(max_size, MAX_BATCH) })
      end
    end
  end
end
