# frozen_string_literal: true

require_relative "means"

module TensorFlow
  module Keras
    module Metrics
      # Whether each prediction is right. `name` is the metric that an error blames.
      module Hits
        class << self
          def binary(name, y_true, y_pred, threshold)
            labels, scores = Targets.aligned(name, y_true, y_pred)
            labels.eq(Backend.floats(scores > threshold))
          end

          def one_hot(name, y_true, y_pred)
            labels, scores = Targets.aligned_one_hot(name, y_true, y_pred)
            Math.argmax(labels, axis: -1).eq(Math.argmax(scores, axis: -1))
          end

          def sparse(name, y_true, y_pred)
            likeliest = Math.argmax(y_pred, axis: -1, output_type: :int32)
            likeliest.eq(Targets.class_numbers(name, y_true, y_pred))
          end
        end
      end
      private_constant :Hits

      # How often predictions are right.
      class HitRate < Comparison
        Declaration.write(self) { best_mode "max" }
      end
      private_constant :HitRate

      # What "accuracy" means in `compile`. Its kind follows from the shapes of each batch, as in
      # Keras.
      class AccuracyByShape < HitRate
        private

        def per_sample(y_true, y_pred)
          one_score = y_pred.shape.last == 1 || y_pred.num_dims == 1
          return Hits.binary(name, y_true, y_pred, 0.5) if one_score

          sparse = y_true.num_dims < y_pred.num_dims || y_true.shape.last == 1
          sparse ? Hits.sparse(name, y_true, y_pred) : Hits.one_hot(name, y_true, y_pred)
        end
      end
      private_constant :AccuracyByShape

      # How often predictions equal their labels.
      class Accuracy < HitRate
        private

        def per_sample(y_true, y_pred)
          labels, predictions = Targets.aligned(name, y_true, y_pred)
          labels.eq(predictions)
        end
      end

      # How often predictions fall on their labels' side of a threshold.
      #
      # @example
      #   Tf::Keras::Metrics::BinaryAccuracy.new.call([1, 0], [0.9, 0.7]) # => 0.5
      class BinaryAccuracy < HitRate
        Declaration.write(self) { settings threshold: :any }

        def initialize(threshold: 0.5, **options) = super

        # A prediction above this counts as 1.
        def threshold = State.of(self)[:threshold]

        private

        def per_sample(y_true, y_pred) = Hits.binary(name, y_true, y_pred, threshold)
      end

      # How often the likeliest class is that of the one-hot label.
      class CategoricalAccuracy < HitRate
        private

        def per_sample(y_true, y_pred) = Hits.one_hot(name, y_true, y_pred)
      end

      # How often the likeliest class is the label.
      #
      # @example
      #   Tf::Keras::Metrics::SparseCategoricalAccuracy.new.call([1], [[0.2, 0.8]]) # => 1.0
      class SparseCategoricalAccuracy < HitRate
        private

        def per_sample(y_true, y_pred) = Hits.sparse(name, y_true, y_pred)
      end

      # How often the label is among the `k` likeliest classes.
      class SparseTopKCategoricalAccuracy < HitRate
        Declaration.write(self) { settings k: :any }

        def initialize(k: 5, **options) = super

        # How many of the likeliest classes count.
        def k = State.of(self)[:k]

        private

        def per_sample(y_true, y_pred)
          labels = Targets.class_numbers(name, y_true, y_pred)
          hits = Math.in_top_k(Tf.reshape(labels, [-1]), Backend.as_rows(y_pred), k)
          Tf.reshape(hits, Backend.shape_of(labels))
        end
      end

      # How often the class of the one-hot label is among the `k` likeliest.
      class TopKCategoricalAccuracy < SparseTopKCategoricalAccuracy
        private

        def per_sample(y_true, y_pred)
          labels, scores = Targets.aligned_one_hot(name, y_true, y_pred)
          super(Math.argmax(labels, axis: -1), scores)
        end
      end
    end
  end
end
