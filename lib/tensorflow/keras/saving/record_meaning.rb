# frozen_string_literal: true

module TensorFlow
  module Keras
    module Saving
      # Weights stand for categories and classes by their places. This keeps those places in a
      # `.keras` file, and when `load_weights` reads one.
      module RecordMeaning
        class << self
          # For the model's entry. Python ignores them.
          def entries(model)
            state = State.of(model)
            {"classes" => state.classes&.config, "class_order" => state.class_order}.compact
          end

          # For a model that has just been made from the config.
          def restore(model, config)
            state = State.of(model)
            state.classes = Classes.from_config(config["classes"]) if config["classes"]
            state.class_order = config["class_order"] if config["class_order"]
          end

          # Whether the model has anything for `keeping` to keep.
          def matters?(model) = State.of(model).serves_by_name? || !State.of(model).class_order.nil?

          # Runs the block, which loads the weights, if they suit the model's spaces and its head.
          # The model then has the file's classes.
          def keeping(model, config)
            state = State.of(model)
            check_vocabularies(state, config)
            classes = Classes.from_config(config["classes"]) if config["classes"]
            order = config["class_order"]
            check_order(state.class_order, order || classes&.names)
            yield
            state.classes = classes if classes || order
            state.class_order = order if order
          end

          private

          def check_vocabularies(state, config)
            saved = vocabularies_in(config)
            own = state.feature_spaces.flat_map { |space| vocabularies_in(space.get_config) }
            name, = (own - saved).first if saved.any?
            refuse(name) if name
          end

          # A pretrained model goes on naming its logits by the labels that it was loaded with.
          def check_order(own, saved)
            return if own.nil? || saved.nil? || own == saved

            Backend.invalid!("these weights are for the classes #{saved.first(10)}, and the " \
                             "model's head is for #{own.first(10)}")
          end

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
