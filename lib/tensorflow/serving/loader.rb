# frozen_string_literal: true

require_relative "../formats/model_file"
require_relative "graph_def_engine"
require_relative "keras_engine"
require_relative "lite_engine"
require_relative "saved_model_engine"

module TensorFlow
  module Serving
    # `Tf.load_model`: finds a path's format, and starts the Engine for it.
    module Loader
      ENGINES = {
        saved_model: SavedModelEngine,
        graph_def: GraphDefEngine,
        lite: LiteEngine,
        keras: KerasEngine
      }.freeze

      class << self
        def load(given, options)
          format, path = Formats::ModelFile.loading(given.to_s) do
            Formats::ModelFile.identify(given)
          end
          Formats::ModelFile.loading(path) do
            Dispatch::Scope.eagerly { Model.new(path, start_engine(format, path, options)) }
          end
        end

        private

        def start_engine(format, path, options)
          engine = ENGINES.fetch(format)
          unknown, = options.except(*engine::OPTIONS).find { |_name, value| value != [] }
          raise InvalidArgumentError, "#{unknown}: does not apply to a #{format} model" if unknown

          engine.open(path, **options.slice(*engine::OPTIONS))
        end
      end
    end
  end
end
