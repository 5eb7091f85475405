# frozen_string_literal: true

module TensorFlow
  module Data
    # The steps that make one dataset of several, and the sources that go with them.
    class Dataset
      class << self
        # The paths that match a pattern of `Dir.glob`, or any in an Array of patterns. They are
        # shuffled for each pass, or sorted with `shuffle: false`. `base:` is the folder to look in,
        # whose name is never read as a pattern.
        #
        # @example
        #   Tf::IO.write_file("logs [old]/a.txt", "")
        #   Tf::Data::Dataset.list_files("*.txt", base: "logs [old]").to_a # => ["logs [old]/a.txt"]
        def list_files(file_pattern, shuffle: nil, seed: nil, base: nil)
          paths = FilePatterns.matches(file_pattern, base)
          files = new(FileList.new(from_tensor_slices(paths).engine, paths))
          shuffle == false ? files : files.shuffle(paths.size, seed:)
        end

        # Counts for ever.
        #
        # @example
        #   Tf::Data::Dataset.counter(start: 5, step: -2).take(3).to_a # => [5, 3, 1]
        def counter(start: 0, step: 1, dtype: :int64)
          start = Arguments.integer(start, "start", min: nil)
          step = Arguments.integer(step, "step", min: nil)
          range(Pipeline::ENDLESS_STOP).map { |count| Tf.cast((count * step) + start, dtype) }
        end

        # Takes each element from one of the datasets at random, in proportion to `weights:`. It
        # ends when all have ended, or with `stop_on_empty_dataset:` when the first has. With
        # `seed:`, each pass makes the same choices, unless `rerandomize_each_iteration:` is set.
        #
        # @example
        #   parts = [0, 1].map { |label| Tf::Data::Dataset.from_tensors(label).repeat(2) }
        #   Tf::Data::Dataset.sample_from_datasets(parts).each.map(&:to_i).sort # => [0, 0, 1, 1]
        def sample_from_datasets(datasets, given_weights = nil, weights: given_weights, seed: nil,
                                 stop_on_empty_dataset: false, rerandomize_each_iteration: nil)
          sampling = Sampling.new(datasets, weights, stop_on_empty_dataset ? true : false)
          anew = rerandomize_each_iteration || (seed.nil? && rerandomize_each_iteration.nil?)
          new(sampling.engine(Arguments.seed_source(seed, reshuffle: anew), anew ? true : false))
        end
      end

      # This dataset's elements, and then the other's. They must agree in structure and dtypes.
      #
      # @example
      #   Tf::Data::Dataset.range(2).concatenate(Tf::Data::Dataset.range(5, 7)).to_a
      #   # => [0, 1, 5, 6]
      def concatenate(dataset)
        engines = [@engine, Arguments.engine(dataset, "concatenate takes")]
        Dataset.new(engines.all?(Pipeline) ? Pipeline.concatenate(engines) : Stream.chain(engines))
      end

      # Turns each element into a dataset, and takes `block_length:` elements in turn from each of
      # `cycle_length:` of those. With `cycle_length: 1` it is Python's `flat_map`.
      #
      # The block is not traced: it gets real tensors, and may open any kind of source. Where it
      # opens the files of {.list_files} with {.text_lines} or {.tf_records}, it is called at once
      # for each file, and the result runs in TensorFlow. Any other result runs in Ruby, as one from
      # {.from_enumerable} does. `num_parallel_calls:` and `deterministic:` change nothing.
      #
      # @example
      #   twice = ->(n) { Tf::Data::Dataset.from_tensors(n).repeat(2) }
      #   Tf::Data::Dataset.range(2).interleave(cycle_length: 2, &twice).to_a # => [0, 1, 0, 1]
      def interleave(cycle_length: nil, block_length: nil,
                     num_parallel_calls: nil, deterministic: nil, &block) # rubocop:disable Lint/UnusedMethodArgument
        opener = Arguments.element_function(block)
        Dataset.new(Interleaving.new(opener, cycle_length, block_length).over(@engine))
      end
    end
  end
end
