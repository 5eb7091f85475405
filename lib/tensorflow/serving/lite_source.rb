# frozen_string_literal: true

require_relative "../formats/model_file"
require_relative "lite_dense_runner"
require_relative "lite_gpu"
require_relative "lite_gpu_runner"
require_relative "lite_loop_runner"

module TensorFlow
  module Serving
    # A .tflite file in memory, from which runners are compiled.
    class LiteSource
      # One input or output. `key` is its name in the signature, and `name` that of its tensor.
      Slot = Struct.new(:key, :name, :dtype, :shape, :shape_signature, :scale, :zero_point)
      Signature = Struct.new(:index, :key, :inputs, :outputs)
      # Lite models are small, so more threads rarely help.
      MAX_DEFAULT_THREADS = 4

      def self.load_library
        return if Native.lite_loaded?

        failures = []
        loaded = [*Library::Search.lite_paths, Library::Search::LITE_NAME].any? do |path|
          failure = Native.load_lite(path)
          failures << "  #{failure}\n" if failure
          failure.nil?
        end
        return if loaded

        raise LibraryError, "No usable LiteRT library was found. Tried:\n#{failures.join}" \
                            "Run `tensorflow-ruby install`, with --lite to fetch nothing else."
      end

      attr_reader :signatures, :threads

      def initialize(path, threads, device: nil, precision: nil)
        @gpu_precision = LiteGpu.precision_for(device, precision)
        @threads = threads ? Dispatch::Runtime.thread_count(threads) : default_threads
        @model = read_model(path)
        LiteGpu.start if gpu?
        @signatures = @model.signatures.map.with_index { |fields, index| describe(index, *fields) }
      end

      def byte_size = @model.byte_size
      def gpu? = !@gpu_precision.nil?

      # A runner. On the GPU it has been tried with the signature.
      def compile(threads = @threads, signature: nil)
        return compile_for_cpu(threads) unless gpu?

        runner = LiteGpuRunner.new(@model, threads, @gpu_precision)
        runner.prepare(signature) if signature
        runner
      end

      def default_signature
        @signatures.find { |signature| signature.key == "serving_default" } || @signatures.first
      end

      # Whether a run can change what the next one gives.
      def keeps_state? = @model.keeps_state?

      # Whether some of that state is in variables or tables. Only a new runner resets those.
      def writes_resources? = @model.writes_resources?

      private

      def read_model(path)
        head = Formats::ModelFile.read(path, Formats::ModelFile::HEAD_BYTES)
        unless Formats::ModelFile.lite?(head)
          raise InvalidArgumentError, "#{path} is not a .tflite model"
        end

        LiteSource.load_library
        Files::Paths.explaining("Cannot read #{path}") { Native::LiteModel.new(path) }
      end

      # A model that keeps state must keep its runner.
      def compile_for_cpu(threads)
        return Native::LiteRunner.new(@model, threads) if keeps_state?
        return LiteLoopRunner.new(@model, threads) if @model.loops?

        LiteDenseRunner.where_it_helps(@model, threads)
      end

      # The ops that a GPU leaves are not worth a pool.
      def default_threads
        return 1 if gpu?

        Dispatch::Runtime.threads.nonzero? || [Native.usable_cores, MAX_DEFAULT_THREADS].min
      end

      def describe(index, key, *sides)
        inputs, outputs = sides.map { |slots| slots.map { |fields| Slot.new(*fields) } }
        signature = Signature.new(index, key, inputs, outputs)
        inputs.each { |slot| slot.shape_signature ||= slot.shape }
        learn_output_shapes(signature) unless outputs.all?(&:shape_signature)
        signature
      end

      # An object detector's file has no shapes for its outputs. Its last op sets them when the
      # tensors are allocated.
      def learn_output_shapes(signature)
        signature.outputs.zip(allocated_shapes(signature)) do |slot, shape|
          slot.shape = slot.shape_signature = shape unless slot.shape_signature
        end
      end

      def allocated_shapes(signature)
        runner = Native::LiteRunner.new(@model, 1)
        begin
          runner.resize(signature.index, signature.inputs.map(&:shape))
        rescue InvalidArgumentError
          # The file has 1 for each open dimension, which the model need not accept.
          signature.outputs.map(&:shape)
        end
      ensure
        runner&.close
      end
    end
  end
end
