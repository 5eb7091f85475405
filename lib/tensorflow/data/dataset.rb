# frozen_string_literal: true

require_relative "../concurrency/cursor"
require_relative "../dispatch/tuples"
require_relative "cache_draft"
require_relative "file_readers"
require_relative "loss_count"
require_relative "memory_cache"
require_relative "open_passes"
require_relative "pass"
require_relative "pipeline"
require_relative "source_file"
require_relative "stream"

module TensorFlow
  module Data
    # A sequence of elements, each a tensor or an Array or Hash of tensors. Every method gives a new dataset, and
    # nothing is read until `each`.
    class Dataset
      include Enumerable

      class << self
        # Slices tensors along their first axis: `from_tensor_slices([x, y])` gives [x[0], y[0]], and so on.
        def from_tensor_slices(*tensors) = new(Pipeline.slices(structure(tensors, sliced: true)))

        def from_tensors(*tensors) = new(Pipeline.single(structure(tensors, sliced: false)))

        # `range(stop)`, `range(start, stop)` or `range(start, stop, step)`.
        def range(*bounds, output_type: :int64)
          raise ArgumentError, "range takes 1 to 3 bounds, got #{bounds.size}" unless bounds.size.between?(1, 3)

          new(Pipeline.range(*(bounds.size == 1 ? [0, *bounds, 1] : [*bounds, 1].first(3)), output_type))
        end

        # The lines of files, without their ends or a byte order mark. `compression_type:` is :gzip or :zlib.
        def text_lines(filenames, compression_type: nil) = new(FileReaders.text_lines(filenames, compression_type))

        def tf_records(filenames, compression_type: nil) = new(FileReaders.tf_records(filenames, compression_type))

        # Streams from Ruby, on the caller's thread and one element at a time. Each pass calls `each` again, or the
        # block for a new Enumerable. `output_signature:` has the TensorSpecs to convert to.
        def from_enumerable(enumerable = nil, output_signature: nil, &source)
          unless source || enumerable.respond_to?(:each)
            raise InvalidArgumentError, "from_enumerable needs an Enumerable or a block"
          end

          new(Stream.converting(source || -> { enumerable }, output_signature))
        end

        # Takes datasets, or an Array or Hash of them, and ends with the shortest.
        def zip(*datasets)
          datasets = datasets.first if datasets.size == 1 && !datasets.first.is_a?(Dataset)
          engines = Dispatch::Structure.map(datasets) do |dataset|
            raise InvalidArgumentError, "zip takes datasets, got #{dataset.class}" unless dataset.is_a?(Dataset)

            dataset.__send__(:engine)
          end
          new((Dispatch::Structure.flatten(engines).all?(Pipeline) ? Pipeline : Stream).zip(engines))
        end

        private

        def structure(values, sliced:)
          tensors = Dispatch::Scope.eagerly { values.map { |value| Dispatch::Tuples.tensors(value, sliced:) } }
          values.size == 1 ? tensors.first : tensors
        end
      end

      # @api private
      def initialize(engine)
        @engine = engine
      end

      # A TensorSpec for each tensor of an element.
      def element_spec = @engine.spec

      # The number of elements; Float::INFINITY, or nil where only reading them would tell.
      def cardinality = @engine.size

      def each(&block)
        return enum_for(:each) { cardinality } unless block

        @engine.each(&block)
        self
      end

      # The block is traced once, and gives tensors. To collect Ruby values, use `each.map`.
      def map(num_parallel_calls: nil, &block) = derive(:map, traceable(block), num_parallel_calls)
      def filter(&block) = derive(:filter, traceable(block))

      # Enumerable's own would take every tensor for true.
      alias select filter
      alias find_all filter
      def reject(&block) = traceable(block).then { |test| filter { |element| Math.logical_not(test.call(element)) } }

      def shuffle(buffer_size, seed: nil, reshuffle_each_iteration: true)
        seeds = seed_source(seed)
        seeds = seeds.call.then { |fixed| -> { fixed } } unless reshuffle_each_iteration
        derive(:shuffle, whole(buffer_size, "buffer_size", 1), seeds, reshuffle_each_iteration ? true : false)
      end

      def batch(batch_size, drop_remainder: false)
        derive(:batch, whole(batch_size, "batch_size", 1), drop_remainder ? true : false)
      end

      # Without a count, or with -1, for ever.
      def repeat(count = nil) = derive(:repeat, whole(count || -1, "count", -1))

      # -1 stands for all.
      def take(count) = derive(:take, whole(count, "count", -1))
      def skip(count) = derive(:skip, whole(count, "count", -1))

      def zip(*others) = Dataset.zip(self, *others)

      def shard(num_shards, index)
        index = whole(index, "index", 0)
        num_shards = whole(num_shards, "num_shards", 1)
        raise InvalidArgumentError, "index #{index} is not below num_shards #{num_shards}" unless index < num_shards

        derive(:shard, num_shards, index)
      end

      # Keeps the elements of the first whole pass, in memory or in files.
      def cache(filename = "") = derive(:cache, File.path(filename).delete_prefix("file://"))

      def prefetch(buffer_size = AUTOTUNE) = derive(:prefetch, whole(buffer_size, "buffer_size", -1))

      def inspect = "#<#{self.class} #{@engine.is_a?(Pipeline) ? element_spec.inspect : "from an Enumerable"}>"

      private

      attr_reader :engine

      def derive(step, *arguments) = Dataset.new(@engine.public_send(step, *arguments))

      # A lambda that draws the two seeds of one pass.
      def seed_source(seed)
        return -> { Dispatch::Scope.eagerly { Random.uniform([2], minval: 1, maxval: 2**62, dtype: :int64) }.value } unless seed

        random = ::Random.new(whole(seed, "seed", nil))
        -> { Array.new(2) { random.rand(1...(2**62)) } }
      end

      # A lambda takes a tuple's items as its arguments, as a block does.
      def traceable(block)
        raise ArgumentError, "this needs a block" unless block

        spread = block.lambda? && block.arity > 1
        ->(element) { spread && element.is_a?(Array) ? block.call(*element) : block.call(element) }
      end

      def whole(value, name, least)
        value = value.value if value.is_a?(Tensor)
        return value if value.is_a?(Integer) && (least.nil? || value.between?(least, 2**62))

        bound = " of at least #{least}" if least
        raise InvalidArgumentError, "#{name} must be an Integer#{bound}, got #{value.inspect[0, 40]}"
      end
    end
  end
end
