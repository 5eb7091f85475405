# frozen_string_literal: true

require_relative "class_overlap"

module TensorFlow
  module Keras
    module Metrics
      # Intersection over union for labels of 0 or 1 and one score each.
      #
      # @example
      #   Tf::Keras::Metrics::BinaryIoU.new([1]).call([1, 1, 0], [0.9, 0.2, 0.1]) # => 0.5
      class BinaryIoU < ClassOverlap
        Declaration.write(self) { settings target_class_ids: :any, threshold: :number }

        def initialize(target_class_ids: [0, 1], threshold: 0.5, **options) = super

        # The classes that the result is the mean of: `[0]`, `[1]` or both.
        def target_class_ids = State.of(self)[:target_class_ids]

        # A score of at least this predicts class 1.
        def threshold = State.of(self)[:threshold]

        private

        def class_numbers(y_true, y_pred)
          labels, scores = Targets.aligned_one_hot(name, y_true, y_pred)
          [labels, scores >= threshold]
        end
      end

      # What the forms for any number of classes share.
      class ManyClassOverlap < ClassOverlap
        Declaration.write(self) do
          settings num_classes: :count
          keyword_settings ignore_class: ->(value, check) { value && check.integer(value) },
                           sparse_y_pred: :flag, axis: :integer
        end

        def initialize(num_classes, ignore_class: nil, sparse_y_pred: false, axis: -1, **options)
          super(num_classes:, ignore_class:, sparse_y_pred:, axis:, **options)
        end

        # How many classes there are.
        def num_classes = State.of(self)[:num_classes]

        # A label whose samples are left out, or nil.
        def ignore_class = State.of(self)[:ignore_class]

        # Whether the predictions are class numbers, and not a score for each class.
        def sparse_y_pred = State.of(self)[:sparse_y_pred]

        # The axis of the classes, in labels or predictions that have one.
        def axis = State.of(self)[:axis]

        private

        def class_numbers(y_true, y_pred)
          labels = State.of(self)[:sparse_y_true] ? y_true : likeliest(y_true)
          guesses = sparse_y_pred ? y_pred : likeliest(y_pred)
          paired(labels, guesses)
        end

        # The argmax of a column of class numbers, or of a lone sigmoid, would always be 0.
        def likeliest(given)
          scores = Backend.floats(given)
          if num_classes > 1 && scores.shape&.at(axis) == 1
            Backend.invalid!("#{name} needs a value for each of #{num_classes} classes along " \
                             "axis #{axis}, got shape #{scores.shape}")
          end
          Math.argmax(scores, axis:)
        end

        def paired(labels, guesses)
          Targets.aligned_one_hot(name, labels, guesses)
        rescue InvalidArgumentError => e
          raise unless sparse_y_pred

          Backend.invalid!("#{e.message}; for a score of each class, pass sparse_y_pred: false")
        end
      end
      private_constant :ManyClassOverlap

      # Intersection over union: of all that is labelled or predicted as a class, the share that is
      # both. This is its mean over the chosen classes.
      #
      # @example
      #   Tf::Keras::Metrics::IoU.new(3, [2]).call([0, 2, 2], [0, 2, 1]) # => 0.5
      class IoU < ManyClassOverlap
        Declaration.write(self) do
          settings target_class_ids: :any
          keyword_settings sparse_y_true: :flag
        end

        def initialize(num_classes, target_class_ids, sparse_y_true: true, sparse_y_pred: true,
                       **options)
          super(num_classes, target_class_ids:, sparse_y_true:, sparse_y_pred:, **options)
        end

        # The classes that the result is the mean of.
        def target_class_ids = State.of(self)[:target_class_ids]

        # Whether the labels are class numbers, and not one-hot.
        def sparse_y_true = State.of(self)[:sparse_y_true]
      end

      # IoU over all classes.
      #
      # @example
      #   metric = Tf::Keras::Metrics::MeanIoU.new(2, sparse_y_pred: false)
      #   metric.call([0, 1], [[0.9, 0.1], [0.6, 0.4]]) # => 0.25
      class MeanIoU < ManyClassOverlap
        Declaration.write(self) { keyword_settings sparse_y_true: :flag }

        def initialize(num_classes, sparse_y_true: true, sparse_y_pred: true, **options) = super

        # Whether the labels are class numbers, and not one-hot.
        def sparse_y_true = State.of(self)[:sparse_y_true]
      end

      # IoU for one-hot labels and a score for each class.
      class OneHotIoU < ManyClassOverlap
        Declaration.write(self) { settings target_class_ids: :any }

        def initialize(num_classes, target_class_ids, **options)
          super(num_classes, target_class_ids:, **options)
        end

        # The classes that the result is the mean of.
        def target_class_ids = State.of(self)[:target_class_ids]
      end

      # MeanIoU for one-hot labels and a score for each class.
      class OneHotMeanIoU < ManyClassOverlap
      end
    end
  end
end
