# frozen_string_literal: true

require_relative "file_pipeline"

module TensorFlow
  module Data
    # The Pipeline of `list_files`. Every path that it can give is known, so `interleave` may make
    # the dataset of each beforehand, and leave the reading to TensorFlow.
    class FileList < Pipeline
      # With more, making all their datasets would delay the first element too long.
      MAX_FILES = 4096
      ARGUMENTS = [[[], :string], [[nil], :string], [[nil], :variant]].map do |shape, dtype|
        TensorSpec.new(shape, dtype)
      end.freeze
      DATASET_OF = Function.new do |path, paths, datasets|
        Tf.gather(datasets, Tf.argmax(Tf.cast(paths.eq(path), :int32), axis: 0))
      end

      # `source` is a Pipeline whose elements are all among `paths`.
      def initialize(source, paths)
        super(source.spec, source.steps, max_size: -> { source.max_size }) do |_attrs, pass|
          source.build(pass)
        end
        @paths = paths
      end

      # These steps only pick or order the paths.
      def shuffle(...) = FileList.new(super, @paths)
      def repeat(...) = FileList.new(super, @paths)
      def take(...) = FileList.new(super, @paths)
      def skip(...) = FileList.new(super, @paths)
      def shard(...) = FileList.new(super, @paths)

      # The block gives the engine for a path. The result is nil unless each is a FilePipeline,
      # since any other may need Ruby, or hold its data in memory.
      def interleave(cycle_length, block_length, &)
        parts = file_pipelines(&) or return

        Pipeline.merge(parts, max_size: -> { most_elements(parts) }) do |datasets, attrs, pass|
          f = FileReaders.shared_trace(DATASET_OF, *ARGUMENTS)
          table = [tensor(@paths, :string), Tf.stack(datasets), *f.captured_inputs]
          op(:InterleaveDataset, build(pass), table, cycle_length, block_length, f:, **attrs)
        end
      end

      private

      def file_pipelines
        return if @paths.size > MAX_FILES

        @paths.map do |path|
          engine = yield Dispatch::Scope.eagerly { tensor(path, :string) }
          break unless engine.is_a?(FilePipeline)

          engine
        end
      end

      def most_elements(parts) = product_of_sizes(max_size, parts.map(&:max_size).max)
    end
    private_constant :FileList
  end
end
