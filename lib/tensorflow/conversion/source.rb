# frozen_string_literal: true

require_relative "scratch"

module TensorFlow
  module Conversion
    # The converter reads only SavedModels, so a Keras model is exported first.
    module Source
      class << self
        # Takes the folder of a SavedModel, or a Keras model. Yields the folder of a SavedModel.
        def as_folder(model)
          return yield model if model.is_a?(String)

          Scratch.folder do |scratch|
            yield Tf::SavedModel.save(model, File.join(scratch, "model"), signatures: serve(model))
          end
        end

        private

        # Its outputs are named as `Tf.load_model` names those of a .keras file.
        def serve(model)
          state = Tracking::State.of(model)
          function = state.serving_function
          Tf.function(input_signature: function.input_signature) do |inputs|
            results = Tf::Keras.const_get(:Backend).for_lite { function.call(inputs) }
            state.served_names(results).zip(Dispatch::Structure.flatten(results)).to_h
          end
        end
      end
    end
  end
end
