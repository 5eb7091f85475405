# frozen_string_literal: true

require_relative "confusion"

module TensorFlow
  module Keras
    module Metrics
      # How many positive labels are predicted as positive.
      #
      # @example
      #   Tf::Keras::Metrics::TruePositives.new.call([1, 1, 0], [0.9, 0.2, 0.7]) # => 1.0
      class TruePositives < Thresholded
        # A scalar, or with several thresholds a count for each.
        def result = Confusion.figure(Confusion.new(self).true_positives)
      end

      # How many negative labels are predicted as negative.
      class TrueNegatives < Thresholded
        # A scalar, or with several thresholds a count for each.
        def result = Confusion.figure(Confusion.new(self).true_negatives)
      end

      # How many negative labels are predicted as positive.
      class FalsePositives < Thresholded
        Declaration.write(self) { best_mode "min" }

        # A scalar, or with several thresholds a count for each.
        def result = Confusion.figure(Confusion.new(self).false_positives)
      end

      # How many positive labels are predicted as negative.
      #
      # @example
      #   Tf::Keras::Metrics::FalseNegatives.new([0.1, 0.5]).call([1], [0.2]) # => [0.0, 1.0]
      class FalseNegatives < Thresholded
        Declaration.write(self) { best_mode "min" }

        # A scalar, or with several thresholds a count for each.
        def result = Confusion.figure(Confusion.new(self).false_negatives)
      end
    end
  end
end
