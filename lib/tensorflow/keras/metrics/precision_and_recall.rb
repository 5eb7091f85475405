# frozen_string_literal: true

require_relative "classes"
require_relative "confusion"

module TensorFlow
  module Keras
    module Metrics
      # What Precision and Recall share.
      class Retrieval < Thresholded
        Declaration.write(self) do
          settings top_k: ->(value, check) { value && check.count(value) },
                   class_id: Classes.method(:id)
          omitted_when_off :top_k, :class_id
        end

        def initialize(thresholds: nil, top_k: nil, class_id: nil, **options) = super

        # How many of a sample's highest scores may be positive, or nil for all. Without
        # `thresholds`, all of those are.
        def top_k = State.of(self)[:top_k]

        # The one place along the last axis that it looks at, or nil for all.
        def class_id = State.of(self)[:class_id]

        # Takes in a batch of labels and scores.
        def update_state(y_true, y_pred, sample_weight: nil)
          top_k, class_id = State.of(self).settings.values_at(:top_k, :class_id)
          return super unless top_k || class_id

          batch = [y_true, y_pred].map { |x| Backend.tensor(x) }
          pair = Targets.aligned_as_keras(name, *batch)
          labels, scores = Targets.aligned_one_hot(name, *pair)
          scores = Classes.highest(name, scores, top_k) if top_k
          labels, scores = Classes.chosen(self, labels, scores)
          return super(labels, scores, sample_weight:) if thresholds || !top_k

          Confusion.new(self).add(labels, scores, sample_weight, [-Float::INFINITY])
        end
      end
      private_constant :Retrieval

      # How many of the predicted positives are true.
      #
      # @example
      #   Tf::Keras::Metrics::Precision.new.call([1, 0, 1], [0.9, 0.8, 0.1]) # => 0.5
      #   Tf::Keras::Metrics::Precision.new(top_k: 1).call([[1, 0]], [[0.2, 0.1]]) # => 1.0
      class Precision < Retrieval
        # A scalar, or with several thresholds a share for each.
        def result = Confusion.figure(Confusion.new(self).precision)
      end

      # How many of the positive labels are found.
      #
      # @example
      #   Tf::Keras::Metrics::Recall.new([0.05, 0.5]).call([1, 1], [0.9, 0.1]) # => [1.0, 0.5]
      class Recall < Retrieval
        # A scalar, or with several thresholds a share for each.
        def result = Confusion.figure(Confusion.new(self).recall)
      end
    end
  end
end
