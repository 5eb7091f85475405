# frozen_string_literal: true

module TensorFlow
  module Keras
    class FeatureSpace < Layer
      # The encoders of an adapted space. It never changes.
      class Adapted
        # What each feature has learned, by name, as plain values.
        attr_reader :learned

        def initialize(features, crosses, learned)
          @learned = learned
          @encoders = features.sort.to_h do |name, feature|
            [name, Encoders.for(feature, learned.fetch(name, {}))]
          end
          @crosses = crosses.sort_by { |cross| cross[:feature_names].join("_X_") }.to_h do |cross|
            [cross[:feature_names], Encoders::Cross.new(cross[:crossing_dim], cross)]
          end
        end

        # The name of a feature whose categories or words are not in the same places in `other`.
        def renumbered_in(other)
          @learned.keys.find { @learned[_1]["vocabulary"] != other.dig(_1, "vocabulary") }
        end

        # The pieces of each feature and then of each cross, by name and in Keras's order.
        def pieces(columns)
          own = @encoders.to_h { |name, encoder| [name, encoder.pieces(columns[name.to_sym])] }
          crossed = @crosses.to_h do |names, cross|
            numbers = names.map { |name| @encoders[name].numbers(columns[name.to_sym]) }
            [names.join("_X_"), cross.pieces(numbers)]
          end
          own.merge(crossed)
        end
      end
      private_constant :Adapted
    end
  end
end
