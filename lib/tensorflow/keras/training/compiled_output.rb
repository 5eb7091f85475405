# frozen_string_literal: true

require_relative "label_check"

module TensorFlow
  module Keras
    module Training
      # The loss and the metrics of one of a model's outputs. With several outputs, `tracker` is the
      # mean of this one's loss.
      CompiledOutput = Struct.new(:name, :loss, :weight, :metrics, :weighted_metrics, :tracker,
                                  :label_check) do
        # Pairs of a name for the logs and a metric. A weighted metric gets a prefix only where a
        # plain one has its name.
        def labelled_metrics
          taken = metrics.map(&:name)
          plain = [*tracker, *metrics].map { |metric| [metric.name, metric] }
          weighted = weighted_metrics.map do |metric|
            [taken.include?(metric.name) ? "weighted_#{metric.name}" : metric.name, metric]
          end
          plain + weighted
        end

        def update_metrics(y_true, y_pred, sample_weight)
          metrics.each { |metric| metric.update_state(y_true, y_pred) }
          weighted_metrics.each { |metric| metric.update_state(y_true, y_pred, sample_weight:) }
        end
      end
    end
  end
end
