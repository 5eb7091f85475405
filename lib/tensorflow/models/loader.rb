# frozen_string_literal: true

require_relative "model_file"
require_relative "graph_def_engine"
require_relative "keras_engine"
require_relative "lite_engine"
require_relative "saved_model_engine"

module TensorFlow
  # `Tf.load_model`. An engine has `signatures`, `run(signature, given)` and `close`.
  module ModelLoader
    # Each format's engine, and the options that it takes.
    ENGINES = {
      saved_model: [SavedModelEngine, %i[tags]],
      graph_def: [GraphDefEngine, %i[inputs outputs]],
      lite: [LiteEngine, []],
      keras: [KerasEngine, []]
    }.freeze

    def self.load(given, options)
      format, path = ModelFile.loading(given.to_s) { ModelFile.identify(given) }
      engine, known = ENGINES.fetch(format)
      ModelFile.loading(path) do
        stray, = options.reject { |name, value| known.include?(name) || value == [] }.keys
        raise InvalidArgumentError, "#{stray}: does not apply to a #{format} model" if stray

        Scope.eagerly { Model.new(path, engine.new(path, **options.slice(*known))) }
      end
    end
  end
  private_constant :ModelLoader
end
