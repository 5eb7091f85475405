# frozen_string_literal: true

module TensorFlow
  module Keras
    # Lines labels, predictions and weights up, for losses and metrics.
    module Targets
      include Dispatch::Support

      # Keras's bound on probabilities and divisors.
      EPSILON = 1e-7

      private

      # `[N]` beside `[N, 1]` would broadcast to `[N, N]`, so the shorter gets a last axis.
      def aligned(y_true, y_pred)
        y_true, y_pred = [y_true, y_pred].map { |x| cast_to(x, :float) }
        y_true = Tf.expand_dims(y_true, -1) if y_pred.shape&.last == 1 && y_true.num_dims == y_pred.num_dims - 1
        y_pred = Tf.expand_dims(y_pred, -1) if y_true.shape&.last == 1 && y_pred.num_dims == y_true.num_dims - 1
        return [y_true, y_pred] if Dispatch::Shapes.compatible?(y_true.shape, y_pred.shape) || y_true.element_count == 1

        refuse_shapes(y_true, y_pred)
      end

      # A lone label would be spread over all classes.
      def aligned_one_hot(y_true, y_pred)
        y_true, y_pred = aligned(y_true, y_pred)
        Dispatch::Shapes.compatible?(y_true.shape, y_pred.shape) ? [y_true, y_pred] : refuse_shapes(y_true, y_pred)
      end

      def refuse_shapes(y_true, y_pred)
        invalid!("#{name}: labels of shape #{y_true.shape} do not match predictions of shape #{y_pred.shape}" \
                 "#{"; for class numbers, use the sparse form" if name.include?("categorical")}")
      end

      # Only labels that are at hand can be looked at. `fit` checks its own before they reach a trace.
      def refuse_fractions(labels, title)
        return if !float?(labels) || Dispatch::Scope.current.builder

        fractions = Tf.boolean_mask(Tf.reshape(labels, [-1]), Tf.reshape(labels.ne(Math.floor(labels)), [-1]))
        return if fractions.element_count.zero?

        invalid!("#{title}: the labels must be whole class numbers, and one is #{fractions[0].value.round(6)}")
      end

      def class_numbers(y_true, y_pred)
        refuse_fractions(tensor(y_true), name)
        labels = cast_to(y_true, :int32)
        labels = Tf.squeeze(labels, axis: -1) if labels.num_dims == y_pred.num_dims && labels.shape.last == 1
        return labels if Dispatch::Shapes.compatible?(labels.shape, y_pred.shape[..-2])

        invalid!("#{name}: labels of shape #{labels.shape} do not suit predictions of shape #{y_pred.shape}; " \
                 "for one-hot labels, use the form that is not sparse")
      end

      # A weight for each value: those of a sample cover all of its values.
      def weights_for(values, sample_weight)
        weights = cast_to(sample_weight, :float)
        weights = Tf.squeeze(weights, axis: -1) if weights.num_dims > values.num_dims && weights.shape.last == 1
        weights = Tf.expand_dims(weights, -1) while weights.num_dims < values.num_dims
        Tf.broadcast_to(weights, shape_of(values))
      end

      def size_of(values) = values.element_count&.to_f || cast_to(Tf.size(values), :float)
      def last_mean(values) = values.num_dims.zero? ? values : Math.reduce_mean(values, axis: -1)
      def clipped(probabilities) = Tf.clip_by_value(probabilities, EPSILON, 1 - EPSILON)
    end
    private_constant :Targets
  end
end
