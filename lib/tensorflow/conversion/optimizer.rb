# frozen_string_literal: true

require_relative "../library/package"
require_relative "../serving/optimized_engine"
require_relative "cache"
require_relative "child_process"
require_relative "contents"
require_relative "source"

module TensorFlow
  module Conversion
    # `Tf.load_model(path, optimize:)`: puts each signature that converts on LiteRT.
    class Optimizer
      FROZEN_GRAPH = "only a SavedModel or a Keras file can be converted"
      # Raise it with any change to what a model converts to, or is refused for. A gem that comes
      # from git keeps its VERSION across such changes.
      REVISION = 2

      # A model to optimize. `original` is its Engine on TensorFlow, `source` is as for Source, and
      # `samples` as for Check. `any_shape` says that it is known to suit Lite at any shape.
      Subject = Struct.new(:original, :format, :source, :contents, :samples, :any_shape,
                           keyword_init: true) do
        # A change to the program's own layers would not show in the key.
        def cacheable? = !(format == :keras && original.runs_own_code?)
      end

      # `placement` has the `device:` and `precision:` that the user gave.
      def initialize(quantize, tags, placement)
        @quantize = quantize
        @tags = tags
        @placement = placement
        @on_gpu = !Serving::LiteGpu.precision_for(placement[:device], placement[:precision]).nil?
      end

      # The block opens the model on TensorFlow.
      def open(format, path)
        Serving::LiteGpu.start if @on_gpu
        contents = Contents.new(path)
        original = yield
        source = format == :keras ? original.restored : path
        optimize(Subject.new(original:, format:, source:, contents:, any_shape: false))
      end

      # For a KerasEngine whose network the gem has built itself. `contents` stands for the files
      # that it was built from, as a Contents does.
      def open_own(original, contents, samples)
        optimize(Subject.new(original:, format: :keras, source: original.restored, contents:,
                             samples:, any_shape: true))
      end

      private

      def optimize(subject)
        frozen = subject.format == :graph_def
        outcomes = subject.original.signatures.to_h do |signature|
          obstacle = frozen ? FROZEN_GRAPH : Obstacles.of_signature(signature)
          [signature, obstacle || stand_in_for(subject, signature)]
        end
        subject.contents.refuse_if_changed
        Serving::OptimizedEngine.new(subject.original, outcomes, on_gpu: @on_gpu)
      end

      # A StandIn, or in words why there is none.
      def stand_in_for(subject, signature)
        lite = with_converted(subject, signature.name) do |path|
          Formats::ModelFile.loading(path) { Serving::LiteEngine.new(path, **@placement) }
        end
        Serving::StandIn.new(lite, subject.original, signature, rounded: !@quantize.nil?,
                                                                any_shape: subject.any_shape)
      rescue Error, SystemCallError => e
        @on_gpu && !e.is_a?(UnimplementedError) ? raise : e.message
      end

      # Yields the path of the signature's .tflite file.
      def with_converted(subject, signature)
        key = key_of(subject.contents, signature)
        folder = Cache.folder if subject.cacheable?
        cache = folder && Cache.new(folder, key)
        converted = -> { convert(subject, signature) }
        path = cache&.find || (cache.fill(&converted) if cache&.writable?)
        return yield path if path

        Scratch.folder { |scratch| yield Cache.new(scratch, key).fill(&converted) }
      end

      # What was made of other files must not be stored under this key, nor a refusal of them.
      def convert(subject, signature)
        Source.as_folder(subject.source) do |folder|
          options = {tags: @tags, quantize: @quantize, check: true, stand_in: true}
          ChildProcess.run(Job.new(folder:, signature:, samples: subject.samples, **options))
        end
      ensure
        subject.contents.refuse_if_changed
      end

      def key_of(contents, signature)
        versions = [REVISION, VERSION, Tf.library_version, Library::Package::LITE_VERSION]
        parts = [contents.digest, signature, *@tags, @quantize, *versions]
        Digest::SHA256.hexdigest(parts.map { |part| part.to_s.dump }.join)
      end
    end
  end
end
