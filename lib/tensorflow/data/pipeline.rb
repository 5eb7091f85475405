# frozen_string_literal: true

module TensorFlow
  module Data
    # A dataset on TensorFlow's own ops. It is a recipe that each pass builds anew, so a pass in a forked child has
    # its own seeds and that child's variables.
    class Pipeline
      include Dispatch::Support
      extend Dispatch::Support

      # The most slots that TensorFlow may allocate up front, at 24 bytes each.
      MAX_BUFFER = 2**26
      # TensorFlow counts a batch's elements in an int.
      MAX_BATCH = (2**31) - 1
      # The most elements that TensorFlow puts in a file cache.
      MAX_CACHED = 10_000_000
      MAX_PARALLEL_CALLS = 1024
      CARDINALITIES = {-1 => Float::INFINITY, -2 => nil}.freeze
      # As a shuffle's buffer size: one that grows to hold every element.
      GROWING_BUFFER = -2

      class << self
        def slices(tensors)
          rows = Dispatch::Tuples.rows(tensors)
          new(Dispatch::Structure.map(tensors) { TensorSpec.new(_1.shape.drop(1), _1.dtype) }, max_size: -> { rows }) do |attrs|
            op(:TensorSliceDataset, Dispatch::Structure.flatten(tensors), attrs.slice(:output_shapes))
          end
        end

        def single(tensors)
          new(Dispatch::Structure.map(tensors) { TensorSpec.from_tensor(_1) }, max_size: -> { 1 }) do |attrs|
            op(:TensorDataset, Dispatch::Structure.flatten(tensors), attrs.slice(:output_shapes))
          end
        end

        def range(start, stop, step, dtype)
          numbers = new(TensorSpec.new([], dtype), max_size: -> { numbers.size || Float::INFINITY }) do |attrs|
            op(:RangeDataset, start, stop, step, attrs)
          end
        end

        def zip(pipelines)
          parts = Dispatch::Structure.flatten(pipelines)
          new(Dispatch::Structure.map(pipelines, &:spec), max_size: -> { parts.map(&:max_size).min }) do |attrs, pass|
            op(:ZipDataset, parts.map { |part| part.build(pass) }, attrs)
          end
        end
      end

      attr_reader :spec

      def initialize(spec, depth = 0, max_size:, &recipe)
        specs = Dispatch::Structure.flatten(spec)
        invalid!("an element must hold tensors, and nothing else") unless specs.any? && specs.all?(TensorSpec)
        invalid!("a dataset has at most #{Dispatch::Structure::MAX_DEPTH * 4} steps") if depth > Dispatch::Structure::MAX_DEPTH * 4
        @spec = spec
        @depth = depth
        @attrs = {output_types: specs.map(&:dtype), output_shapes: specs.map(&:shape)}
        @max_size = max_size
        @recipe = recipe
      end

      # Without a pass, the result must not be read through a file cache.
      def build(pass = nil) = Dispatch::Scope.eagerly { @recipe.call(@attrs, pass) }

      def size = cardinality(build)

      # It has no more elements than this, which is known even where `size` is not.
      def max_size = @max_size.call

      def each
        OpenPasses.open do |pass|
          pass.start(build(pass), @attrs)
          while (tensors = pass.advance)
            yield Dispatch::Structure.pack(@spec, tensors)
          end
        end
      end

      def map(block, parallel)
        f = trace { |element| Dispatch::Tuples.tensors(block.call(element)) }
        options = {f:, preserve_cardinality: true, use_inter_op_parallelism: true}
        return step(:MapDataset, f.captured_inputs, spec: f.result_specs, **options) unless parallel

        calls = known_integer(parallel, "num_parallel_calls").clamp(..MAX_PARALLEL_CALLS)
        step_ahead(:ParallelMapDatasetV2, f.captured_inputs, calls, spec: f.result_specs, **options)
      end

      def filter(block)
        predicate = trace { |element| ranked(tensor(block.call(element), :bool), 0, "a filter's result") }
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

      def batch(size, drop)
        return huge_batches(size) if drop && size > MAX_BUFFER

        spec = Dispatch::Structure.map(@spec) { |own| TensorSpec.new(own.shape && [(size if drop), *own.shape], own.dtype) }
        step(:BatchDatasetV2, size.clamp(..MAX_BATCH), drop, spec:)
      end

      def repeat(count)
        times = count.negative? ? Float::INFINITY : count
        step(:RepeatDataset, count, max_size: -> { product_of_sizes(max_size, times) })
      end

      def take(count) = step(:TakeDataset, count, max_size: -> { count.negative? ? max_size : [count, max_size].min })
      def skip(count) = step(:SkipDataset, count)
      def shard(count, index) = step(:ShardDataset, count, index)
      def prefetch(size) = step_ahead(:PrefetchDataset, size)
      def cache(filename) = filename.empty? ? cache_in_memory : cache_in_files(filename)

      private

      def derive(spec: @spec, max_size: @max_size, &recipe) = Pipeline.new(spec, @depth + 1, max_size:, &recipe)

      def step(type, *inputs, spec: @spec, max_size: @max_size, **options)
        derive(spec:, max_size:) { |attrs, pass| op(type, build(pass), *inputs, **options, **attrs) }
      end

      # A step that reads its input before it is asked to.
      def step_ahead(type, *inputs, spec: @spec, **options)
        derive(spec:) do |attrs, pass|
          source = pass ? pass.reading_ahead { build(pass) } : build
          op(type, source, *inputs, **options, **attrs)
        end
      end

      def build_for_cache(pass) = pass ? pass.watch(build(pass), @attrs) : build

      def trace(&) = Dispatch::Scope.eagerly { Function.new(&).concrete_function(@spec) }

      def cardinality(dataset)
        count = Dispatch::Scope.eagerly { op(:DatasetCardinality, dataset) }.value
        CARDINALITIES.fetch(count, count)
      end

      # Zero times infinity would be NaN.
      def product_of_sizes(one, other) = one.zero? || other.zero? ? 0 : one * other

      # TensorFlow allocates any other buffer whole, however few elements come.
      def shuffle_buffer(size, elements)
        size = [size, MAX_BUFFER].min
        holds_all = size >= elements || (size == MAX_BUFFER && elements.finite?)
        holds_all ? GROWING_BUFFER : size
      end

      # With drop_remainder, TensorFlow reserves a slot for each element of a batch, and aborts if it cannot.
      def huge_batches(size)
        full = ->(batch) { Tf.shape(Dispatch::Structure.flatten(batch).first, out_type: :int64)[0].eq(size) }
        batch(size, false).filter(full)
      end

      def cache_in_memory
        cache = MemoryCache.new
        derive { |attrs, pass| cache.build(pass, attrs) { |filling| build_for_cache(filling) } }
      end

      def cache_in_files(filename)
        # Once it is written, its source may be gone.
        bound = -> { CacheDraft.written?(filename) ? MAX_CACHED : max_size }
        derive(max_size: bound) do |attrs, pass|
          prefix = pass && !SourceFile.url?(filename) ? CacheDraft.prefix_for(filename, pass) : filename
          op(:CacheDatasetV2, build_for_cache(pass), prefix, op(:DummyMemoryCache), attrs)
        end
      end
    end
    private_constant :Pipeline
  end
end
