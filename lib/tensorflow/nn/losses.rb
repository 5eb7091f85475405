# frozen_string_literal: true

module TensorFlow
  # Losses.
  module NN
    class << self
      # The cross-entropy of each yes-or-no decision, in the shape that `labels:` and `logits:`
      # share. Both are needed. A label is a probability from 0 to 1, and a logit is a score before
      # the sigmoid.
      #
      # @example
      #   Tf::NN.sigmoid_cross_entropy_with_logits(labels: [1.0, 0.0], logits: [0.0, 50.0])
      #   # => [Math.log(2), 50.0]
      def sigmoid_cross_entropy_with_logits(labels: nil, logits: nil)
        labels, logits = matching_labels_and_logits(labels, logits)
        # `where` stands in for `relu` and `abs`, which would give a wrong gradient at 0.
        positive = logits >= 0
        linear_part = Tf.where(positive, logits, 0) - (logits * labels)
        minus_abs = Tf.where(positive, -logits, logits)
        linear_part + Math.log1p(Math.exp(minus_abs))
      end

      # Like `sigmoid_cross_entropy_with_logits`, with the loss of a positive label multiplied by
      # `pos_weight`. A weight above 1 favours recall, and one below 1 precision.
      #
      # @example
      #   Tf::NN.weighted_cross_entropy_with_logits([1.0, 0.0], [0.0, 0.0], 3.0)
      #   # => [3 * Math.log(2), Math.log(2)]
      def weighted_cross_entropy_with_logits(labels, logits, pos_weight)
        labels, logits = matching_labels_and_logits(labels, logits)
        pos_weight, = unify(pos_weight, logits)
        weight = 1 + ((pos_weight - 1) * labels)
        ((1 - labels) * logits) + (weight * Math.softplus(-logits))
      end

      # The cross-entropy of each example, whose classes lie along `axis:`. The result drops that
      # axis. `labels` are probabilities that add up to 1 there, such as one-hot rows, and `logits`
      # are scores before the softmax.
      #
      # @example
      #   Tf::NN.softmax_cross_entropy_with_logits([[0, 1]], [[5.0, 5.0]]) # => [Math.log(2)]
      def softmax_cross_entropy_with_logits(labels, logits, axis: -1)
        logits = inexact(logits)
        rank = rank_of(logits)
        order = order_with_last(axis_in(axis, rank), rank)
        labels = as_dtype(labels, logits.dtype)
        unless order == order.sort
          logits = Tf.transpose(logits, perm: order)
          labels = Tf.transpose(labels, perm: order)
        end
        in_single_precision(logits) { |scores| softmax_losses(labels, scores) }
      end

      # Like `softmax_cross_entropy_with_logits`, with the index of the true class for a label.
      # `logits` is `[..., classes]`. `labels`, in int32 or int64, and the result are `[...]`.
      #
      # @example
      #   Tf::NN.sparse_softmax_cross_entropy_with_logits([1], [[5.0, 5.0]]) # => [Math.log(2)]
      def sparse_softmax_cross_entropy_with_logits(labels, logits)
        labels = tensor(labels)
        logits = ranked(inexact(logits), 1.., "logits")
        unless Dispatch::Shapes.compatible?(labels.shape, logits.shape&.slice(..-2))
          invalid!("labels of shape #{labels.shape} do not suit logits of shape #{logits.shape}")
        end
        in_single_precision(logits) { |scores| sparse_softmax_losses(labels, scores) }
      end

      # The negative log-likelihood of the counts `targets`, under Poisson rates whose logarithms
      # are `log_input`. For each element, that is `exp(log_input) - targets * log_input`.
      #
      # `compute_full_loss:` adds Stirling's estimate of the term that depends on the targets alone.
      #
      # @example
      #   Tf::NN.log_poisson_loss([2.0], [1.0]) # => [Math::E - 2]
      def log_poisson_loss(targets, log_input, compute_full_loss: false)
        targets, log_input = matching_labels_and_logits(targets, log_input)
        loss = Math.exp(log_input) - (log_input * targets)
        compute_full_loss ? loss + log_factorial_estimate(targets) : loss
      end

      # Half the sum of the squares of all elements, as one scalar. It takes no square root.
      #
      # @example
      #   Tf::NN.l2_loss([3.0, 4.0]) # => 12.5
      def l2_loss(t) = op(:L2Loss, t)

      # The sum of all losses, each times its `sample_weight:`, divided by `global_batch_size:`.
      # That is the size of the first axis by default. Give the size of the whole batch when these
      # losses are one worker's share of it.
      #
      # @example
      #   Tf::NN.compute_average_loss([1.0, 3.0]) # => 2.0
      #   Tf::NN.compute_average_loss([1.0, 3.0], global_batch_size: 8) # => 0.5
      def compute_average_loss(per_example_loss, sample_weight: nil, global_batch_size: nil)
        losses = ranked(inexact(per_example_loss), 1.., "per_example_loss")
        if sample_weight
          weights = cast_to(sample_weight, losses.dtype)
          weights = Tf.expand_dims(weights, -1) if weights.num_dims == rank_of(losses) - 1
          losses *= weights
        end
        total = Math.reduce_sum(losses)
        batch_size = global_batch_size || dims(losses).first
        Math.divide_no_nan(total, cast_to(batch_size, losses.dtype))
      end

      # The sum of the regularisation losses. Python also divides it by the number of replicas,
      # which counts as 1 here.
      #
      # @example
      #   Tf::NN.scale_regularization_loss([0.5, 0.25]) # => 0.75
      def scale_regularization_loss(regularization_loss)
        Math.reduce_sum(inexact(regularization_loss))
      end

      private

      # Both as tensors of one dtype and shape.
      def matching_labels_and_logits(labels, logits)
        invalid!("both labels and logits are needed") if labels.nil? || logits.nil?
        logits = inexact(logits) unless tensor?(labels)
        labels, logits = unify(labels, logits)
        same_shape!(labels, logits, "labels and logits")
        [labels, logits]
      end

      # Yields 16-bit floats as 32-bit ones, and casts the result back.
      def in_single_precision(x)
        return yield x unless %i[half bfloat16].include?(x.dtype)

        cast_to(yield(cast_to(x, :float)), x.dtype)
      end

      def softmax_losses(labels, scores)
        score_rows = as_rows(scores)
        label_rows = cast_to(as_rows(labels), scores.dtype)
        losses, = op(:SoftmaxCrossEntropyWithLogits, score_rows, label_rows)
        scores.num_dims == 2 ? losses : Tf.reshape(losses, dims(scores)[..-2])
      end

      def sparse_softmax_losses(labels, scores)
        type = :SparseSoftmaxCrossEntropyWithLogits
        return op(type, scores, labels).first if scores.num_dims == 2

        losses, = op(type, as_rows(scores), Tf.reshape(labels, [-1]))
        Tf.reshape(losses, shape_of(labels))
      end

      # Stirling's formula, and 0 for counts from 0 to 1.
      def log_factorial_estimate(counts)
        leading_terms = (counts * Math.log(counts)) - counts
        estimate = leading_terms + (Math.log(counts * (2 * ::Math::PI)) * 0.5)
        Tf.where((counts >= 0) & (counts <= 1), 0, estimate)
      end
    end
  end
end
