# frozen_string_literal: true

require_relative "probabilistic"

module TensorFlow
  module Keras
    module Losses
      # The focal cross-entropies, which count a prediction the less, the better it already is.
      module Focal
        # The check for a weight that is one number, or one for each class.
        ALPHA = lambda do |value, check|
          value = value.value if value.is_a?(Tensor)
          value.is_a?(Array) ? value.map { |one| check.number(one) } : check.number(value)
        end

        class << self
          # `right` is the probability of the right answer. The bound keeps the gradient finite
          # where that is 1 and `gamma` is below 1.
          def factor(right, gamma) = Math.maximum(1 - right, Backend::EPSILON)**gamma

          # Along `axis` they add up to 1, and none is 0.
          def probabilities(loss, scores, axis)
            check_classes(loss, scores.shape[axis])
            scores = NN.softmax(scores, axis:) if loss.from_logits
            shares = scores / Math.reduce_sum(scores, axis:, keepdims: true)
            Tf.clip_by_value(shares, Backend::EPSILON, 1 - Backend::EPSILON)
          end

          private

          def check_classes(loss, classes)
            if classes == 1
              Backend.invalid!("#{loss.name} is always 0 for one class; use the binary form")
            end
            return unless classes && loss.alpha.is_a?(Array) && loss.alpha.size != classes

            Backend.invalid!("#{loss.name}: alpha has #{loss.alpha.size} weights, " \
                             "and the predictions have #{classes} classes")
          end
        end
      end
      private_constant :Focal

      # BinaryCrossentropy that plays down the easy samples, for when one class is rare.
      #
      # @example
      #   Tf::Keras::Losses::BinaryFocalCrossentropy.new.call([[1]], [[0.5]]) # => 0.1733
      class BinaryFocalCrossentropy < BinaryCrossentropy
        Declaration.write(self) do
          settings apply_class_balancing: :flag, alpha: :number, gamma: (0..), axis: :integer
          by_position :apply_class_balancing, :alpha, :gamma, :from_logits, :label_smoothing, :axis
        end

        def initialize(apply_class_balancing: false, alpha: 0.25, gamma: 2.0, from_logits: false,
                       label_smoothing: 0.0, axis: -1, **options)
          super
        end

        # Whether `alpha` weights the two classes.
        def apply_class_balancing = State.of(self)[:apply_class_balancing]

        # The weight of class 1. Class 0 gets the rest of 1.
        def alpha = State.of(self)[:alpha]

        # How strongly easy samples are played down. At 0 they are not.
        def gamma = State.of(self)[:gamma]

        # The axis along which a sample's losses are averaged.
        def axis = State.of(self)[:axis]

        private

        def per_sample(y_true, y_pred)
          logits = logits_of(y_pred, :Sigmoid)
          labels, scores = Targets.aligned_as_keras(name, y_true, logits || y_pred)
          labels = smoothed(labels)
          right = by_label(labels, logits ? Math.sigmoid(scores) : scores)
          losses = binary_entropies(labels, scores, logits) * Focal.factor(right, gamma)
          losses *= by_label(labels, alpha) if apply_class_balancing
          losses.num_dims.zero? ? losses : Math.reduce_mean(losses, axis:)
        end

        # `share` where the label is 1, and the rest of 1 where it is 0.
        def by_label(labels, share) = (labels * share) + ((1 - labels) * (1 - share))
      end

      # CategoricalCrossentropy that plays down the easy samples, for when some classes are rare.
      #
      # @example
      #   loss = Tf::Keras::Losses::CategoricalFocalCrossentropy.new(alpha: [1, 4])
      #   loss.call([[0, 1]], [[0.5, 0.5]]) # => 0.6931
      class CategoricalFocalCrossentropy < CategoricalCrossentropy
        Declaration.write(self) do
          settings alpha: Focal::ALPHA, gamma: (0..), axis: :integer
          by_position :alpha, :gamma, :from_logits, :label_smoothing, :axis
        end

        def initialize(alpha: 0.25, gamma: 2.0, from_logits: false, label_smoothing: 0.0,
                       axis: -1, **options)
          super
        end

        # The weight of every class, or an Array with that of each.
        def alpha = State.of(self)[:alpha]

        # How strongly easy samples are played down. At 0 they are not.
        def gamma = State.of(self)[:gamma]

        # The axis of the classes.
        def axis = State.of(self)[:axis]

        private

        def per_sample(y_true, y_pred)
          labels, scores = Targets.aligned_one_hot(name, y_true, y_pred)
          at = Backend.axis_in(axis, scores.num_dims)
          labels = smoothed(labels, scores.shape[at]) unless label_smoothing.zero?
          shares = Focal.probabilities(self, scores, at)
          weights = Tf.reshape(Backend.floats(alpha), [-1, *[1] * (scores.num_dims - at - 1)])
          losses = labels * Math.log(shares) * Focal.factor(shares, gamma) * weights
          -Math.reduce_sum(losses, axis: at)
        end
      end

      # CategoricalFocalCrossentropy for labels that are class numbers.
      class SparseCategoricalFocalCrossentropy < SparseCategoricalCrossentropy
        Declaration.write(self) do
          settings alpha: Focal::ALPHA, gamma: (0..)
          by_position :alpha, :gamma, :from_logits
        end

        def initialize(alpha: 0.25, gamma: 2.0, from_logits: false, **options) = super

        # The weight of every class, or an Array with that of each.
        def alpha = State.of(self)[:alpha]

        # How strongly easy samples are played down. At 0 they are not.
        def gamma = State.of(self)[:gamma]

        private

        def per_sample(y_true, y_pred)
          labels = Targets.class_numbers(name, y_true, y_pred)
          logs = Math.log(Focal.probabilities(self, y_pred, -1))
          entropy = NN.sparse_softmax_cross_entropy_with_logits(labels, logs)
          weights = alpha.is_a?(Array) ? Tf.gather(Backend.floats(alpha), labels) : alpha
          entropy * Focal.factor(Math.exp(-entropy), gamma) * weights
        end
      end
    end
  end
end
