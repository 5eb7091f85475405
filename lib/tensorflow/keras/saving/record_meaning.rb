# frozen_string_literal: true

module TensorFlow
  module Keras
    module Saving
      # Weights stand for categories and classes by their places. This keeps those places when
      # `load_weights` reads a `.keras` file into a model with a FeatureSpace or classes.
      module RecordMeaning
        class << self
          # Runs the block, which loads the weights, if they suit the model's spaces. The model then
          # has the file's classes.
          def keeping(model, config)
            state = State.of(model)
            saved = vocabularies_in(config)
            own = state.feature_spaces.flat_map { |space| vocabularies_in(space.get_config) }
            name, = (own - saved).first if saved.any?
            refuse(name) if name

            classes = Classes.from_config(config["classes"]) if config["classes"]
            yield
            state.classes = classes if classes
          end

          private

          # Pairs of a feature's name and its vocabulary, from every space in a config.
          def vocabularies_in(config)
            return config.flat_map { vocabularies_in(_1) } if config.is_a?(Array)
            return [] unless config.is_a?(Hash)
            return vocabularies_in(config.values) unless config["adapted"].is_a?(Hash)

            config["adapted"].transform_values { _1["vocabulary"] }.compact.to_a
          end

          def refuse(name)
            Backend.invalid!("these weights are for other categories of #{name}, or another " \
                             "order of them; Keras.load_model restores the FeatureSpace too")
          end
        end
      end
    end
  end
end
