# frozen_string_literal: true

module TensorFlow
  # Losses.
  module NN
    define_ops "t", l2_loss: :L2Loss

    class << self
      def sigmoid_cross_entropy_with_logits(labels: nil, logits: nil)
        labels, logits = matching(labels, logits)
        positive = logits >= 0
        Tf.where(positive, logits, 0) - (logits * labels) + Math.log1p(Math.exp(Tf.where(positive, -logits, logits)))
      end

      def weighted_cross_entropy_with_logits(labels, logits, pos_weight)
        labels, logits = matching(labels, logits)
        weight = 1 + ((unify(pos_weight, logits).first - 1) * labels)
        ((1 - labels) * logits) + (weight * Math.softplus(-logits))
      end

      def softmax_cross_entropy_with_logits(labels, logits, axis: -1)
        logits = inexact(logits)
        order = [*0...rank_of(logits)].tap { |axes| axes << axes.delete_at(axis_in(axis, axes.size)) }
        labels = as_dtype(labels, logits.dtype)
        logits, labels = [logits, labels].map { |x| Tf.transpose(x, perm: order) } unless order == order.sort
        in_single_precision(logits) do |scores|
          losses, = op(:SoftmaxCrossEntropyWithLogits, as_rows(scores), cast_to(as_rows(labels), scores.dtype))
          scores.num_dims == 2 ? losses : Tf.reshape(losses, dims(scores)[..-2])
        end
      end

      def sparse_softmax_cross_entropy_with_logits(labels, logits)
        labels = tensor(labels)
        logits = ranked(inexact(logits), 1.., "logits")
        unless Dispatch::Shapes.compatible?(labels.shape, logits.shape&.slice(..-2))
          invalid!("labels of shape #{labels.shape} do not suit logits of shape #{logits.shape}")
        end
        in_single_precision(logits) do |scores|
          next op(:SparseSoftmaxCrossEntropyWithLogits, scores, labels).first if scores.num_dims == 2

          losses, = op(:SparseSoftmaxCrossEntropyWithLogits, as_rows(scores), Tf.reshape(labels, [-1]))
          Tf.reshape(losses, shape_of(labels))
        end
      end

      def log_poisson_loss(targets, log_input, compute_full_loss: false)
        targets, log_input = matching(targets, log_input)
        loss = Math.exp(log_input) - (log_input * targets)
        return loss unless compute_full_loss

        stirling = (targets * Math.log(targets)) - targets + (Math.log(targets * (2 * ::Math::PI)) * 0.5)
        loss + Tf.where((targets >= 0) & (targets <= 1), 0, stirling)
      end

      def compute_average_loss(per_example_loss, sample_weight: nil, global_batch_size: nil)
        losses = ranked(inexact(per_example_loss), 1.., "per_example_loss")
        if sample_weight
          weights = cast_to(sample_weight, losses.dtype)
          losses *= weights.num_dims == losses.num_dims - 1 ? Tf.expand_dims(weights, -1) : weights
        end
        Math.divide_no_nan(Math.reduce_sum(losses), cast_to(global_batch_size || dims(losses).first, losses.dtype))
      end

      def scale_regularization_loss(regularization_loss) = Math.reduce_sum(inexact(regularization_loss))

      private

      def matching(labels, logits)
        invalid!("both labels and logits are needed") if labels.nil? || logits.nil?
        unify(labels, tensor?(labels) ? logits : inexact(logits)).tap { same_shape!(*_1, "labels and logits") }
      end

      def in_single_precision(x)
        %i[half bfloat16].include?(x.dtype) ? cast_to(yield(cast_to(x, :float)), x.dtype) : yield(x)
      end
    end
  end
end
