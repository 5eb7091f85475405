# frozen_string_literal: true

require_relative "model_file"

module TensorFlow
  # `Tf.load_model`. An engine has `signatures`, `run(signature, given)` and `close`.
  module ModelLoader
    # The file that defines the engine, its class, and its options.
    ENGINES = {
      saved_model: ["saved_model_engine", :SavedModelEngine, %i[tags]],
      graph_def: ["graph_def_engine", :GraphDefEngine, %i[inputs outputs]],
      lite: ["lite_engine", :LiteEngine, []],
      keras: ["keras_engine", :KerasEngine, []]
    }.freeze

    def self.load(given, options)
      format, path = ModelFile.loading(given.to_s) { ModelFile.identify(given) }
      file, engine, known = ENGINES.fetch(format)
      require_relative file
      ModelFile.loading(path) do
        stray, = options.reject { |name, value| known.include?(name) || value == [] }.keys
        raise InvalidArgumentError, "#{stray}: does not apply to a #{format} model" if stray

        Scope.eagerly { Model.new(path, TensorFlow.const_get(engine).new(path, **options.slice(*known))) }
      end
    end
  end
  private_constant :ModelLoader
end
