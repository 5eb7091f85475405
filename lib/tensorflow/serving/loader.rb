# frozen_string_literal: true

require_relative "../formats/model_file"
require_relative "lite_gpu"

module TensorFlow
  module Serving
    # `Tf.load_model`: finds a path's format, and starts the Engine for it.
    module Loader
      # The engine of `:lite` is in lite_engine.rb, and so on. Each loads at its first use, so that
      # a new process gives its first Lite prediction sooner.
      ENGINES = {
        saved_model: :SavedModelEngine,
        graph_def: :GraphDefEngine,
        lite: :LiteEngine,
        keras: :KerasEngine
      }.freeze
      PLACEMENT = %i[device precision].freeze

      class << self
        def load(given, options)
          format, path = Formats::ModelFile.find(given)
          Formats::ModelFile.loading(path) do
            Dispatch::Scope.eagerly { Model.new(path, engine_for(format, path, **options)) }
          end
        end

        def engine_class(format)
          Loading.library(File.expand_path("#{format}_engine", __dir__))
          Serving.const_get(ENGINES.fetch(format))
        end

        # The `optimize:` that a user gave, as false, true or :int8.
        def optimization(given)
          return given || false if given in nil | false | true | :int8
          return :int8 if given == "int8"

          raise InvalidArgumentError, "optimize: must be true, false or :int8, got #{given.inspect}"
        end

        private

        def engine_for(format, path, optimize: false, **options)
          optimize = optimization(optimize)
          return start_engine(format, path, options) if format == :lite
          return start_on_tensorflow(format, path, options) unless optimize

          Loading.library(File.expand_path("../conversion", __dir__))
          quantize = (:int8 if optimize == :int8)
          optimizer = Conversion::Optimizer.new(quantize, options[:tags], options.slice(*PLACEMENT))
          optimizer.open(format, path) { start_engine(format, path, options.except(*PLACEMENT)) }
        end

        def start_on_tensorflow(format, path, options)
          if LiteGpu.precision_for(*options.values_at(*PLACEMENT))
            raise InvalidArgumentError, "device: :gpu needs optimize: true, or a .tflite file"
          end

          start_engine(format, path, options.except(*PLACEMENT))
        end

        def start_engine(format, path, options)
          engine = engine_class(format)
          unknown, = options.except(*engine::OPTIONS).find { |_name, value| value != [] }
          raise InvalidArgumentError, "#{unknown}: does not apply to a #{format} model" if unknown

          engine.open(path, **options.slice(*engine::OPTIONS))
        end
      end
    end
  end
end
