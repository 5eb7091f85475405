# frozen_string_literal: true

require_relative "auc_state"

module TensorFlow
  module Keras
    module Metrics
      # The area under the ROC curve or the precision-recall curve, estimated at some thresholds.
      #
      # @example
      #   Tf::Keras::Metrics::AUC.new.call([0, 1], [0.3, 0.6]) # => 1.0
      #   Tf::Keras::Metrics::AUC.new(curve: :pr).call([0, 1], [0.6, 0.6]) # => 0.5
      class AUC < Metric
        Declaration.write(self) do
          # The first choice is kept as nil, which is what version 1 stored for it.
          default_or = lambda do |default, *others|
            ->(value, check) { ([check.choice(value, [default, *others])] - [default]).first }
          end
          numbers = lambda do |value, check, range|
            value = value.value if value.is_a?(Tensor)
            check.refuse(value, "an Array of numbers") unless value.is_a?(Array)
            value.map { |number| check.number(number, range).to_f }
          end
          not_too_many = ->(value, check) { check.number(check.count(value), 2..100_000) }
          rising_shares = ->(value, check) { value && numbers[value, check, 0..1].sort }
          state_class AUCState
          settings num_thresholds: not_too_many,
                   curve: default_or.call("ROC", "PR", "PRGAIN"),
                   summation_method: default_or.call("interpolation", "minoring", "majoring")
          keyword_settings thresholds: rising_shares, multi_label: :flag,
                           num_labels: ->(value, check) { value && check.count(value) },
                           label_weights: ->(value, check) { value && numbers[value, check, 0..] },
                           from_logits: :any
          omitted_when_off :curve, :summation_method, :thresholds, :multi_label, :num_labels,
                           :label_weights
          best_mode "max"
        end

        # Makes one from what `get_config` gave, here or in Python.
        def self.from_config(config)
          weights = config["label_weights"]
          # Python stores them as a tensor.
          weights = weights.dig("config", "value") if weights.is_a?(Hash)
          super(config.merge("label_weights" => weights))
        end

        # With `thresholds:`, `num_thresholds:` follows from those.
        def initialize(num_thresholds: 200, curve: "ROC", summation_method: "interpolation",
                       thresholds: nil, multi_label: false, num_labels: nil, label_weights: nil,
                       from_logits: false, **options)
          super
          Backend.invalid!("AUC: num_labels: needs multi_label: true") if num_labels && !multi_label

          settings = State.of(self).settings
          settings[:num_thresholds] = settings[:thresholds].size + 2 if thresholds
          Confusion.set_up(self, settings[:num_thresholds]) unless multi_label
        end

        # How many points the curve has.
        def num_thresholds = State.of(self)[:num_thresholds]

        # `"ROC"`, `"PR"` for precision against recall, or `"PRGAIN"` for their gains.
        def curve = State.of(self).curve

        # The height of the curve between two points: `"minoring"` takes the lower one,
        # `"majoring"` the higher one, and `"interpolation"` goes from one to the other.
        def summation_method = State.of(self).summation_method

        # The thresholds that it was given, in rising order, or nil for evenly spaced ones. The
        # curve also has a point below 0 and one above 1.
        def thresholds = State.of(self)[:thresholds].dup

        # Whether each column of `[batch, labels]` has its own curve. The result is then their mean.
        def multi_label = State.of(self)[:multi_label] || false

        # How many columns `multi_label` expects, or nil to go by the first batch.
        def num_labels = State.of(self)[:num_labels]

        # A weight for each place along the last axis, or nil. It weights that label's area with
        # `multi_label`, and otherwise its scores.
        def label_weights = State.of(self)[:label_weights].dup

        # Whether the predictions are raw scores, and not probabilities.
        def from_logits = State.of(self)[:from_logits]

        # Takes in a batch of labels and scores.
        def update_state(y_true, y_pred, sample_weight: nil)
          State.of(self).count(y_true, y_pred, sample_weight)
        end

        # The area so far.
        def result = State.of(self).area
      end
    end
  end
end
