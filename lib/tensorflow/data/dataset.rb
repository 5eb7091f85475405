# frozen_string_literal: true

require_relative "../concurrency/cursor"
require_relative "../dispatch/tuples"
require_relative "arguments"
require_relative "cancellation_point"
require_relative "composite_rows"
require_relative "failed_read_counter"
require_relative "file_cache_writer"
require_relative "file_list"
require_relative "file_readers"
require_relative "memory_cache"
require_relative "memory_cache_writer"
require_relative "open_passes"
require_relative "pass"
require_relative "pipeline"
require_relative "record_file"
require_relative "source_file"
require_relative "sources"
require_relative "stacking"
require_relative "stream"

module TensorFlow
  module Data
    # A sequence of elements, each a tensor or an Array, Hash or Struct of tensors. Every step gives
    # a new dataset, and nothing is read until {#each}. One reading from the start is a *pass*.
    #
    # A tensor here may also be ragged or sparse, and is sliced and batched by its rows.
    #
    # @example
    #   evens = Tf::Data::Dataset.range(10).filter { |x| (x % 2).eq(0) }
    #   evens.map { |x| x * x }.batch(2).to_a # => [[0, 4], [16, 36], [64]]
    class Dataset
      include Enumerable
      include TensorMethods::ByValue

      class << self
        # Slices tensors along their first axis. Several arguments give tuples, and a Hash or a
        # Struct of tensors gives elements of the same kind.
        #
        # @example
        #   Tf::Data::Dataset.from_tensor_slices([1, 2], [3, 4]).first # => [1, 3]
        #   Tf::Data::Dataset.from_tensor_slices(age: [30, 40]).first # => {age: 30}
        def from_tensor_slices(*tensors)
          new(Sources.slices(Arguments.tensors(tensors, sliced: true)))
        end

        # A dataset of one element, which holds the whole values.
        #
        # @example
        #   Tf::Data::Dataset.from_tensors([1, 2]).to_a # => [[1, 2]]
        def from_tensors(*tensors) = new(Sources.single(Arguments.tensors(tensors, sliced: false)))

        # Evenly spaced numbers, without `stop` itself. The bounds are `stop`, `start, stop` or
        # `start, stop, step`.
        #
        # @example
        #   Tf::Data::Dataset.range(1, 7, 2).to_a # => [1, 3, 5]
        def range(*bounds, output_type: :int64)
          new(Sources.range(*Arguments.range_bounds(bounds), output_type))
        end

        # The lines of one file or an Array of files, without their ends or a byte order mark.
        # `compression_type:` is `:gzip` or `:zlib`.
        #
        # @example
        #   File.write("rows.csv", "x,y\n1,2\n")
        #   Tf::Data::Dataset.text_lines("rows.csv").skip(1).to_a # => ["1,2"]
        def text_lines(filenames, compression_type: nil)
          new(FileReaders.text_lines(filenames, compression_type))
        end

        # The records of one TFRecord file or an Array of them, as strings. `compression_type:` is
        # `:gzip` or `:zlib`.
        def tf_records(filenames, compression_type: nil)
          new(FileReaders.tf_records(filenames, compression_type))
        end

        # Streams from Ruby, on the caller's thread and one element at a time. Each pass calls
        # `each` again, or the block for a new Enumerable. `output_signature:` is built like an
        # element, with a {TensorSpec} for each value to convert.
        #
        # @example
        #   spec = Tf::TensorSpec.new([], :float)
        #   numbers = Tf::Data::Dataset.from_enumerable([1, 2.5], output_signature: spec)
        #   numbers.batch(2).first # => [1.0, 2.5]
        def from_enumerable(enumerable = nil, output_signature: nil, &source)
          unless source || enumerable.respond_to?(:each)
            raise InvalidArgumentError, "from_enumerable needs an Enumerable or a block"
          end

          new(Stream.from_source(source || -> { enumerable }, output_signature))
        end

        # Takes one element from each dataset, until the shortest ends. The datasets are separate
        # arguments, or one Array, Hash or Struct, whose form the elements get.
        #
        # @example
        #   ids = Tf::Data::Dataset.range(3)
        #   Tf::Data::Dataset.zip(id: ids, next_id: ids.skip(1)).first # => {id: 0, next_id: 1}
        def zip(*datasets)
          datasets = datasets.first if datasets.size == 1 && !datasets.first.is_a?(Dataset)
          engines = Arguments.engines(datasets)
          all_native = Dispatch::Structure.flatten(engines).all?(Pipeline)
          new(all_native ? Sources.zip(engines) : Stream.zip(engines))
        end
      end

      # What runs the steps: a Pipeline on TensorFlow's ops, or a Stream in Ruby.
      #
      # @api private
      attr_reader :engine

      # @api private
      def initialize(engine)
        @engine = engine
      end

      # An element's structure, with a {TensorSpec} in place of each tensor.
      #
      # @example
      #   Tf::Data::Dataset.range(5).batch(2).element_spec.shape # => [nil]
      def element_spec = @engine.spec

      # The number of elements. It is `Float::INFINITY` for an endless dataset, and `nil` where only
      # reading them would tell.
      #
      # @example
      #   Tf::Data::Dataset.range(5).batch(2).cardinality # => 3
      def cardinality = @engine.size

      # Yields each element, from the start. Without a block it gives an Enumerator.
      #
      # @example
      #   Tf::Data::Dataset.range(3).each.map(&:to_i) # => [0, 1, 2]
      def each(&block)
        return enum_for(:each) { cardinality } unless block

        @engine.each(&block)
        self
      end

      # Transforms each element, `num_parallel_calls:` at a time and in order. The block is traced,
      # so it gets symbolic tensors and gives tensors. To collect Ruby values, use `each.map`.
      #
      # @example
      #   Tf::Data::Dataset.from_tensor_slices([1, 2], [3, 4]).map { |x, y| x + y }.to_a # => [4, 6]
      def map(num_parallel_calls: nil, &block)
        Dataset.new(@engine.map(Arguments.element_function(block), num_parallel_calls))
      end

      # Keeps the elements for which the block gives a true scalar. The block is traced.
      #
      # @example
      #   Tf::Data::Dataset.range(4).filter { |x| x > 1 }.to_a # => [2, 3]
      def filter(&block) = Dataset.new(@engine.filter(Arguments.element_function(block)))

      # The same as {#filter}.
      alias select filter
      # The same as {#filter}.
      alias find_all filter

      # Drops the elements for which the block gives a true scalar. The block is traced.
      def reject(&block)
        unwanted = Arguments.element_function(block)
        filter { |element| Math.logical_not(unwanted.call(element)) }
      end

      # Draws each element at random from a buffer of the next `buffer_size`. With `seed:`, each run
      # of the program gets the same orders. With `reshuffle_each_iteration: false`, each pass does.
      #
      # @example
      #   Tf::Data::Dataset.range(3).shuffle(100).each.map(&:to_i).sort # => [0, 1, 2]
      def shuffle(buffer_size, seed: nil, reshuffle_each_iteration: true)
        reshuffle = reshuffle_each_iteration ? true : false
        seeds = Arguments.seed_source(seed, reshuffle:)
        size = Arguments.integer(buffer_size, "buffer_size", min: 1)
        Dataset.new(@engine.shuffle(size, seeds, reshuffle))
      end

      # Stacks runs of `batch_size` elements, which must have one shape. `drop_remainder:` leaves
      # out a last batch that is short.
      #
      # @example
      #   Tf::Data::Dataset.range(5).batch(2).to_a # => [[0, 1], [2, 3], [4]]
      def batch(batch_size, drop_remainder: false)
        size = Arguments.integer(batch_size, "batch_size", min: 1)
        Dataset.new(@engine.batch(size, drop_remainder ? true : false))
      end

      # As {#batch}, for elements that differ in shape. Each tensor with an unknown size in
      # {#element_spec} gives a {RaggedTensor}.
      #
      # @example
      #   rows = Tf::Data::Dataset.range(3).map { |n| Tf.range(n) }
      #   rows.ragged_batch(3).first.to_a # => [[], [0], [0, 1]]
      def ragged_batch(batch_size, drop_remainder: false, row_splits_dtype: :int64)
        size = Arguments.integer(batch_size, "batch_size", min: 1)
        dtype = TensorMethods::Partitions.dtype(row_splits_dtype)
        Dataset.new(@engine.ragged_batch(size, drop_remainder ? true : false, dtype))
      end

      # Goes through the elements `count` times. Without a count, or with -1, it never ends.
      #
      # @example
      #   Tf::Data::Dataset.range(2).repeat.take(5).to_a # => [0, 1, 0, 1, 0]
      def repeat(count = nil)
        Dataset.new(@engine.repeat(Arguments.integer(count || -1, "count", min: -1)))
      end

      # A dataset of the first `count` elements, or of all for -1.
      def take(count) = Dataset.new(@engine.take(Arguments.integer(count, "count", min: -1)))

      # A dataset without the first `count` elements, or without any for -1.
      def skip(count) = Dataset.new(@engine.skip(Arguments.integer(count, "count", min: -1)))

      # Tuples of one element from this dataset and one from each of the others. See {Dataset.zip}.
      def zip(*others) = Dataset.zip(self, *others)

      # Keeps one element in every `num_shards`, starting with the one at `index`.
      #
      # @example
      #   Tf::Data::Dataset.range(7).shard(3, 1).to_a # => [1, 4]
      def shard(num_shards, index)
        index = Arguments.integer(index, "index", min: 0)
        count = Arguments.integer(num_shards, "num_shards", min: 1)
        if index >= count
          raise InvalidArgumentError, "index #{index} is not below num_shards #{count}"
        end

        Dataset.new(@engine.shard(count, index))
      end

      # Keeps the elements of the first whole pass for later ones: in memory, or in files whose
      # names start with `filename`. While those files exist, every run reads them, not the source.
      #
      # @example
      #   Tf::Data::Dataset.range(3).cache("numbers").to_a # => [0, 1, 2]
      #   File.exist?("numbers.index") # => true
      def cache(filename = "")
        Dataset.new(@engine.cache(File.path(filename).delete_prefix("file://")))
      end

      # Prepares up to `buffer_size` elements in the background. It does nothing for a dataset that
      # runs in Ruby, such as one from {.from_enumerable} or {#window}.
      def prefetch(buffer_size = AUTOTUNE)
        Dataset.new(@engine.prefetch(Arguments.integer(buffer_size, "buffer_size", min: -1)))
      end

      # Describes the dataset without reading it.
      def inspect
        contents = @engine.is_a?(Pipeline) ? element_spec.inspect : "streamed from Ruby"
        "#<#{self.class} #{contents}>"
      end
    end
  end
end
