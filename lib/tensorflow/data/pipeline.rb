# frozen_string_literal: true

module TensorFlow
  module Data
    # A dataset on TensorFlow's own ops. It is a recipe that each pass builds anew, so a pass in a
    # forked child has its own seeds and that child's variables.
    class Pipeline
      include Dispatch::Support
      # So that `zip` looks into a Struct of pipelines.
      include Dispatch::Structure::TensorLike

      # Each step is one more level of recursion, here and in TensorFlow.
      MAX_STEPS = 256
      # The most slots that TensorFlow may allocate up front, at 24 bytes each.
      MAX_BUFFER = 2**26
      # TensorFlow counts a batch's elements in an int.
      MAX_BATCH = (2**31) - 1
      MAX_FUSED_BATCH = 2**16
      # The most elements that TensorFlow puts in a file cache.
      MAX_CACHED = 10_000_000
      MAX_PARALLEL_CALLS = 1024
      # TensorFlow's codes for an endless dataset, and for one of unknown size.
      CARDINALITIES = {-1 => Float::INFINITY, -2 => nil}.freeze
      # As a shuffle's buffer size: one that grows to hold every element.
      GROWING_BUFFER = -2

      attr_reader :spec

      # The recipe gets the attrs that describe an element, and the Pass if there is one. It gives
      # TensorFlow's dataset. `max_size:` is a lambda, since files may change between passes.
      def initialize(spec, steps = 0, max_size:, &recipe)
        specs = Dispatch::Structure.flatten(spec)
        only_tensors = specs.any? && specs.all?(TensorSpec)
        invalid!("an element must hold tensors, and nothing else") unless only_tensors
        invalid!("a dataset has at most #{MAX_STEPS} steps") if steps > MAX_STEPS
        @spec = spec
        @steps = steps
        @attrs = {output_types: specs.map(&:dtype), output_shapes: specs.map(&:shape)}
        @max_size = max_size
        @recipe = recipe
      end

      # TensorFlow's dataset. Without a pass it may be counted but not read, since a file cache in
      # it would then write straight to its final files.
      def build(pass = nil) = Dispatch::Scope.eagerly { @recipe.call(@attrs, pass) }

      def size = cardinality(build)

      # An upper bound on `size`, which is known even where that is not.
      def max_size = @max_size.call

      def each
        OpenPasses.open do |pass|
          pass.start(build(pass), @attrs)
          while (tensors = pass.advance)
            yield Dispatch::Structure.pack(@spec, tensors)
          end
        end
      end

      # `spec:` may say more about the results than their trace does.
      def map(block, parallel, spec: nil)
        f = trace { |element| Dispatch::Tuples.tensors(block.call(element), composites: true) }
        spec ||= f.result_specs
        options = {f:, preserve_cardinality: true, use_inter_op_parallelism: true}
        return step(:MapDataset, f.captured_inputs, spec:, **options) unless parallel

        calls = known_integer(parallel, "num_parallel_calls").clamp(..MAX_PARALLEL_CALLS)
        step_reading_ahead(:ParallelMapDatasetV2, f.captured_inputs, calls, spec:, **options)
      end

      def filter(block)
        predicate = trace do |element|
          keep = ranked(tensor(block.call(element), :bool), 0, "a filter's result")
          # TensorFlow skips a function that only gives its argument. See CancellationPoint.
          keep.is_a?(SymbolicTensor) ? op(:LogicalAnd, keep, keep) : keep
        end
        step(:FilterDataset, predicate.captured_inputs, predicate:)
      end

      def shuffle(size, seeds, reshuffle)
        derive do |attrs, pass|
          source = build(pass)
          buffer = shuffle_buffer(size, cardinality(source) || max_size)
          op(:ShuffleDatasetV3, source, buffer, *seeds.call, op(:DummySeedGenerator),
             reshuffle_each_iteration: reshuffle, **attrs)
        end
      end

      def batch(size, drop_remainder)
        return batch_encoded(@spec, size, drop_remainder) if Dispatch::Composites.any?(@spec)
        return huge_full_batches(size) if drop_remainder && size > MAX_BUFFER

        spec = batch_specs(@spec, size, drop_remainder)
        derive(spec:) do |attrs, pass|
          source = size > MAX_FUSED_BATCH ? unfused(build(pass)) : build(pass)
          op(:BatchDatasetV2, source, size.clamp(..MAX_BATCH), drop_remainder, attrs)
        end
      end

      def ragged_batch(size, drop_remainder, row_splits_dtype)
        batch_encoded(CompositeRows.ragged_specs(@spec, row_splits_dtype), size, drop_remainder)
      end

      # Elements of these specs, from those that CompositeRows has encoded.
      def decode(specs, stacked:)
        decoder = CompositeRows.itemwise(specs) do |spec, encoded|
          CompositeRows.decode(spec, encoded, stacked:)
        end
        map(decoder, nil, spec: specs)
      end

      def take(count)
        limit = count.negative? ? Float::INFINITY : count
        step(:TakeDataset, count, max_size: -> { [limit, max_size].min })
      end

      def prefetch(size) = step_reading_ahead(:PrefetchDataset, size)
      def cache(filename) = filename.empty? ? cache_in_memory : cache_in_files(filename)

      private

      def derive(spec: @spec, max_size: @max_size, &recipe)
        Pipeline.new(spec, @steps + 1, max_size:, &recipe)
      end

      # A step that is one op, with this dataset as its first input. `reads:` is the most elements
      # that it reads for one of its own, without calling a function.
      def step(type, *inputs, spec: @spec, max_size: @max_size, reads: 1, **options)
        derive(spec:, max_size:) do |attrs, pass|
          op(type, build_for_reads(reads, pass), *inputs, **options, **attrs)
        end
      end

      def build_for_reads(reads, pass)
        pass ? pass.reading_repeatedly(reads, @attrs) { build(pass) } : build
      end

      # As `step`, for an op that reads its input on other threads before it is asked to.
      def step_reading_ahead(type, *inputs, spec: @spec, **options)
        derive(spec:) do |attrs, pass|
          source = pass ? pass.reading_ahead { build(pass) } : build
          op(type, source, *inputs, **options, **attrs)
        end
      end

      def batch_specs(specs, size, drop_remainder)
        rows = size if drop_remainder
        Dispatch::Composites.map(specs) { |spec| CompositeRows.batch_spec(spec, rows) }
      end

      def batch_encoded(specs, size, drop_remainder)
        encoder = CompositeRows.itemwise(specs) { |spec, x| CompositeRows.encode(spec, x) }
        batches = map(encoder, nil).batch(size, drop_remainder)
        batches.decode(batch_specs(specs, size, drop_remainder), stacked: true)
      end

      def trace(&) = trace_of(@spec, &)

      def trace_of(*specs, &)
        Dispatch::Scope.eagerly { Function.new(&).concrete_function(*specs) }
      end

      def cardinality(dataset)
        count = Dispatch::Scope.eagerly { op(:DatasetCardinality, dataset) }.value
        CARDINALITIES.fetch(count, count)
      end

      # Zero times infinity would be NaN.
      def product_of_sizes(one, other) = one.zero? || other.zero? ? 0 : one * other

      # TensorFlow allocates a buffer of fixed size whole, however few elements come.
      def shuffle_buffer(size, elements)
        size = [size, MAX_BUFFER].min
        holds_all = size >= elements || (size == MAX_BUFFER && elements.finite?)
        holds_all ? GROWING_BUFFER : size
      end

      # TensorFlow fuses a map with the batch after it, and then allocates and visits each slot of a
      # batch, however few elements come. A zip of one dataset changes nothing but keeps them apart.
      def unfused(dataset) = op(:ZipDataset, [dataset], @attrs)

      # With drop_remainder, TensorFlow reserves a slot for each element of a batch, and aborts if
      # it cannot. So a filter drops the short batch instead.
      def huge_full_batches(size)
        full = lambda do |batch|
          first_tensor = Dispatch::Structure.flatten(batch).first
          Tf.shape(first_tensor, out_type: :int64)[0].eq(size)
        end
        batch(size, false).filter(full)
      end

      def cache_in_memory
        cache = MemoryCache.new
        derive do |attrs, pass|
          cache.build(pass, attrs) { |filling_pass| build_for_cache(filling_pass) }
        end
      end

      def cache_in_files(filename)
        # A written cache says nothing of its size, and its source may have shrunk or gone since.
        bound = -> { FileCacheWriter.written?(filename) ? MAX_CACHED : max_size }
        derive(max_size: bound) do |attrs, pass|
          local = pass && !SourceFile.url?(filename)
          prefix = local ? FileCacheWriter.prefix_for(filename, pass) : filename
          op(:CacheDatasetV2, build_for_cache(pass), prefix, op(:DummyMemoryCache), attrs)
        end
      end

      def build_for_cache(pass) = pass ? pass.count_failed_reads(build(pass), @attrs) : build
    end
    private_constant :Pipeline
  end
end
