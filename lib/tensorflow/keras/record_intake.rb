# frozen_string_literal: true

require_relative "classes"
require_relative "record_source"

module TensorFlow
  module Keras
    # The part of a model's state that knows how the model takes records and answers them.
    module RecordIntake
      # The Classes that it has learned, or nil.
      def classes = extras[:classes]

      def classes=(classes)
        extras[:classes] = classes
      end

      # The names that its output units already stand for, as in a pretrained classifier, or nil.
      # The head keeps them, so that they hold in each model that ends in it.
      def class_order = head_state.extras[:class_order]

      def class_order=(names)
        head_state.extras[:class_order] = names
      end

      # Whether it serves `named_outputs`, and not what `call` gives.
      def serves_by_name? = !classes.nil? || feature_spaces.any?

      def feature_spaces = all_layers.grep(FeatureSpace)

      # Whether `fit` and `predict` are to read this as records. A model without a FeatureSpace
      # takes Hashes of tensors as they are, and a subclass may make anything of a Hash.
      def records?(data)
        wired = owner.is_a?(Sequential) || owner.is_a?(Functional)
        return wired || feature_spaces.any? if RecordSource.rows?(data)
        return feature_spaces.any? if RecordSource.unopened?(data)
        return false unless data.is_a?(Data::Dataset) || (wired && Parts.named?(data))

        feature_spaces.any? && RecordSource.any?(data)
      end

      # A named spec for each value that it reads from a record.
      def record_specs
        specs = feature_spaces.flat_map { |space| State.of(space).specs }.uniq(&:name)
        return specs if specs.any?

        Backend.invalid!("#{owner.name} cannot take records; make a FeatureSpace its first layer")
      end

      # Those of its inputs in which nothing fills in a NaN.
      def unfilled(inputs)
        return inputs unless inputs.is_a?(Hash)

        filled = feature_spaces.flat_map { |space| space.features.keys }
        inputs.reject { |name, _| filled.include?(name.to_s) }
      end

      # Each output by its name, and the best class if it has classes.
      def named_outputs(outputs)
        named = output_names(outputs).zip(Dispatch::Structure.flatten(outputs)).to_h
        return named unless classes

        if named.key?(Classes::OUTPUT)
          Backend.invalid!("a model with classes gives the best as #{Classes::OUTPUT.inspect}, " \
                           "so its output needs another name")
        end
        named.merge(Classes::OUTPUT => classes.best(named.values.first))
      end

      # A name for each of the flat results of `serving_function`.
      def served_names(results) = serves_by_name? ? results.keys : output_names(results)

      private

      # That of its last layer with weights, or else its own.
      def head_state
        states = all_layers.map { |layer| State.of(layer) }
        states.reverse.find { |state| state.direct_weights.any? } || self
      end
    end
    private_constant :RecordIntake
  end
end
