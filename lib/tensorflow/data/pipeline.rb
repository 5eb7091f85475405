# frozen_string_literal: true

module TensorFlow
  module Data
    # A dataset on TensorFlow's own ops. It is a recipe that each pass builds anew, so a pass in a forked child has
    # its own seeds and that child's variables.
    class Pipeline
      include Support
      extend Support

      # The largest buffers that TensorFlow may allocate up front.
      MAX_BUFFER = 2**26
      MAX_PARALLEL_CALLS = 1024
      CARDINALITIES = {-1 => Float::INFINITY, -2 => nil}.freeze

      class << self
        def slices(tensors)
          Structure.rows(tensors)
          new(Nest.map(tensors) { TensorSpec.new(_1.shape.drop(1), _1.dtype) }) do |attrs|
            op(:TensorSliceDataset, Nest.flatten(tensors), attrs.slice(:output_shapes))
          end
        end

        def single(tensors)
          new(Nest.map(tensors) { TensorSpec.from_tensor(_1) }) do |attrs|
            op(:TensorDataset, Nest.flatten(tensors), attrs.slice(:output_shapes))
          end
        end

        def range(start, stop, step, dtype)
          new(TensorSpec.new([], dtype)) { |attrs| op(:RangeDataset, start, stop, step, attrs) }
        end

        def records(type, files, compression)
          compression = option(compression || "", "compression_type", "", "GZIP", "ZLIB")
          new(TensorSpec.new([], :string)) { op(type, files, compression, 256 * 1024) }
        end

        def zip(pipelines)
          new(Nest.map(pipelines, &:spec)) { |attrs| op(:ZipDataset, Nest.flatten(pipelines).map(&:build), attrs) }
        end

        # One after another, as a balanced tree, since TensorFlow recurses through it.
        def join(pipelines)
          invalid!("there are no files to read") if pipelines.empty?
          return pipelines.first if pipelines.one?

          halves = pipelines.each_slice((pipelines.size + 1) / 2).map { |half| join(half) }
          new(halves.first.spec) { |attrs| op(:ConcatenateDataset, *halves.map(&:build), attrs) }
        end
      end

      attr_reader :spec

      def initialize(spec, depth = 0, &recipe)
        specs = Nest.flatten(spec)
        invalid!("an element must hold tensors, and nothing else") unless specs.any? && specs.all?(TensorSpec)
        invalid!("a dataset has at most #{Nest::MAX_DEPTH * 4} steps") if depth > Nest::MAX_DEPTH * 4
        @spec = spec
        @depth = depth
        @attrs = {output_types: specs.map(&:dtype), output_shapes: specs.map(&:shape)}
        @recipe = recipe
      end

      def build = Scope.eagerly { @recipe.call(@attrs) }

      def size
        count = Scope.eagerly { op(:DatasetCardinality, build) }.value
        CARDINALITIES.fetch(count, count)
      end

      def each
        dataset = build
        iterator = Scope.eagerly { op(:AnonymousIteratorV3, @attrs).tap { op(:MakeIterator, dataset, _1) } }
        while (tensors = advance(iterator))
          yield Nest.pack(@spec, tensors)
        end
      ensure
        stop(iterator, dataset) if iterator && !Native.stranded?(iterator)
      end

      def map(block, parallel)
        f = trace { |element| Structure.tensors(block.call(element)) }
        options = {f:, preserve_cardinality: true, use_inter_op_parallelism: true}
        return step(:MapDataset, f.captured_inputs, spec: f.result_specs, **options) unless parallel

        calls = known_integer(parallel, "num_parallel_calls").clamp(..MAX_PARALLEL_CALLS)
        step(:ParallelMapDatasetV2, f.captured_inputs, calls, spec: f.result_specs, **options)
      end

      def filter(block)
        predicate = trace { |element| ranked(tensor(block.call(element), :bool), 0, "a filter's result") }
        step(:FilterDataset, predicate.captured_inputs, predicate:)
      end

      def shuffle(size, seeds, reshuffle)
        Pipeline.new(@spec, @depth + 1) do |attrs|
          source = build
          count = op(:DatasetCardinality, source).value
          buffer = [size, count.positive? ? count : MAX_BUFFER].min
          op(:ShuffleDatasetV3, source, buffer, *seeds.call, op(:DummySeedGenerator),
             reshuffle_each_iteration: reshuffle, **attrs)
        end
      end

      def batch(size, drop)
        spec = Nest.map(@spec) { |own| TensorSpec.new(own.shape && [(size if drop), *own.shape], own.dtype) }
        step(:BatchDatasetV2, drop ? size : size.clamp(..MAX_BUFFER), drop, spec:)
      end

      def repeat(count) = step(:RepeatDataset, count)
      def take(count) = step(:TakeDataset, count)
      def skip(count) = step(:SkipDataset, count)
      def shard(count, index) = step(:ShardDataset, count, index)
      def prefetch(size) = step(:PrefetchDataset, size)

      # The cache lives in the built dataset, so each process keeps one.
      def cache(filename)
        built = {}
        Pipeline.new(@spec, @depth + 1) do |attrs|
          built[Process.pid] ||= op(:CacheDatasetV2, build, filename, op(:DummyMemoryCache), attrs)
        end
      end

      private

      def step(type, *inputs, spec: @spec, **options)
        Pipeline.new(spec, @depth + 1) { |attrs| op(type, build, *inputs, **options, **attrs) }
      end

      def trace(&) = Scope.eagerly { Function.new(&).concrete_function(@spec) }

      def advance(iterator)
        Scope.eagerly { op(:IteratorGetNext, iterator, @attrs) }
      rescue OutOfRangeError
        nil
      end

      # Ends an iterator's threads and frees its buffers now, not at some garbage collection.
      def stop(iterator, dataset)
        Scope.eagerly { op(:MakeIterator, op(:TakeDataset, dataset, 0, @attrs), iterator) }
      end
    end
    private_constant :Pipeline
  end
end
