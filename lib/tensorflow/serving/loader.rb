# frozen_string_literal: true

require_relative "../formats/model_file"
require_relative "graph_def_engine"
require_relative "keras_engine"
require_relative "lite_engine"
require_relative "saved_model_engine"

module TensorFlow
  module Serving
    # `Tf.load_model`. An engine has `signatures`, `run(signature, given)` and `close`.
    module Loader
      # Each format's engine, and the options that it takes.
      ENGINES = {
        saved_model: [SavedModelEngine, %i[tags]],
        graph_def: [GraphDefEngine, %i[inputs outputs]],
        lite: [LiteEngine, []],
        keras: [KerasEngine, []]
      }.freeze

      def self.load(given, options)
        format, path = Formats::ModelFile.loading(given.to_s) { Formats::ModelFile.identify(given) }
        engine, known = ENGINES.fetch(format)
        Formats::ModelFile.loading(path) do
          stray, = options.reject { |name, value| known.include?(name) || value == [] }.keys
          raise InvalidArgumentError, "#{stray}: does not apply to a #{format} model" if stray

          Dispatch::Scope.eagerly { Model.new(path, engine.new(path, **options.slice(*known))) }
        end
      end
    end
  end
end
