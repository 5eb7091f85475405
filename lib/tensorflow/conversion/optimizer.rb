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
      REVISION = 1

      # `placement` has the `device:` and `precision:` that the user gave.
      def initialize(quantize, tags, placement)
        @quantize = quantize
        @tags = tags
        @any_shape = false
        @samples = nil
        @placement = placement
        @on_gpu = !Serving::LiteGpu.precision_for(placement[:device], placement[:precision]).nil?
      end

      # The block opens the model on TensorFlow.
      def open(format, path)
        Serving::LiteGpu.start if @on_gpu
        @contents = Contents.new(path)
        optimize(yield, format, path)
      end

      # For a KerasEngine whose network the gem has built itself, and so knows to suit Lite at any
      # shape. `contents` stands for the files that it was built from, as a Contents does.
      # `samples` is as for Check.
      def open_own(original, contents, samples)
        @samples = samples
        @contents = contents
        @any_shape = true
        optimize(original, :keras, nil)
      end

      private

      def optimize(original, format, path)
        @source = format == :keras ? original.restored : path
        # A change to the program's own layers would not show in the key.
        @cacheable = !(format == :keras && original.runs_own_code?)
        outcomes = original.signatures.to_h do |signature|
          obstacle = format == :graph_def ? FROZEN_GRAPH : Obstacles.of_signature(signature)
          [signature, obstacle || stand_in_for(original, signature)]
        end
        @contents.refuse_if_changed
        Serving::OptimizedEngine.new(original, outcomes, on_gpu: @on_gpu)
      end

      # A StandIn, or in words why there is none.
      def stand_in_for(original, signature)
        lite = with_converted(signature.name) do |path|
          Formats::ModelFile.loading(path) { Serving::LiteEngine.new(path, **@placement) }
        end
        Serving::StandIn.new(lite, original, signature, rounded: !@quantize.nil?,
                                                        any_shape: @any_shape)
      rescue Error, SystemCallError => e
        @on_gpu && !e.is_a?(UnimplementedError) ? raise : e.message
      end

      # Yields the path of the signature's .tflite file.
      def with_converted(signature)
        key = key_of(signature)
        folder = Cache.folder if @cacheable
        cache = folder && Cache.new(folder, key)
        path = cache&.find || (cache.fill { convert(signature) } if cache&.writable?)
        return yield path if path

        Scratch.folder { |scratch| yield Cache.new(scratch, key).fill { convert(signature) } }
      end

      # What was made of other files must not be stored under this key, nor a refusal of them.
      def convert(signature)
        Source.as_folder(@source) do |folder|
          options = {tags: @tags, quantize: @quantize, check: true, stand_in: true}
          ChildProcess.run(Job.new(folder:, signature:, samples: @samples, **options))
        end
      ensure
        @contents.refuse_if_changed
      end

      def key_of(signature)
        versions = [REVISION, VERSION, Tf.library_version, Library::Package::LITE_VERSION]
        parts = [@contents.digest, signature, *@tags, @quantize, *versions]
        Digest::SHA256.hexdigest(parts.map { |part| part.to_s.dump }.join)
      end
    end
  end
end
