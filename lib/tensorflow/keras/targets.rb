# frozen_string_literal: true

module TensorFlow
  module Keras
    # Lines labels, predictions and weights up, for losses and metrics. Where a function takes a
    # `name`, that is the loss or the metric that its errors blame.
    module Targets
      extend Dispatch::Support

      class << self
        # Both as floats. `[N]` beside `[N, 1]` would broadcast to `[N, N]`, so the shorter gets a
        # last axis.
        def aligned(name, y_true, y_pred)
          y_true = cast_to(y_true, :float)
          y_pred = cast_to(y_pred, :float)
          y_true = Tf.expand_dims(y_true, -1) if lacks_last_axis?(y_true, y_pred)
          y_pred = Tf.expand_dims(y_pred, -1) if lacks_last_axis?(y_pred, y_true)
          fits = same_shape?(y_true, y_pred) || y_true.element_count == 1
          fits ? [y_true, y_pred] : refuse_shapes(name, y_true, y_pred)
        end

        # The same, but refuses a lone label, which would be spread over all classes.
        def aligned_one_hot(name, y_true, y_pred)
          y_true, y_pred = aligned(name, y_true, y_pred)
          same_shape?(y_true, y_pred) ? [y_true, y_pred] : refuse_shapes(name, y_true, y_pred)
        end

        # As `aligned`, for where the user names axes. Keras numbers those without a last axis that
        # only one of the two has, unless that would leave only the batch.
        def aligned_as_keras(name, y_true, y_pred)
          ranks = [y_true, y_pred].map(&:num_dims)
          pair = aligned(name, y_true, y_pred)
          widened = ranks.min > 1 && ranks.uniq.size > 1 && pair.all? { |x| x.shape.last == 1 }
          widened ? pair.map { |x| Tf.squeeze(x, axis: -1) } : pair
        end

        # The labels as int32, with one axis less than the predictions.
        def class_numbers(name, y_true, y_pred)
          refuse_fractions(name, tensor(y_true))
          labels = cast_to(y_true, :int32)
          in_a_column = labels.num_dims == y_pred.num_dims && labels.shape.last == 1
          labels = Tf.squeeze(labels, axis: -1) if in_a_column
          return labels if Dispatch::Shapes.compatible?(labels.shape, y_pred.shape[..-2])

          invalid!("#{name}: labels of shape #{labels.shape} do not suit predictions of shape " \
                   "#{y_pred.shape}; for one-hot labels, use the form that is not sparse")
        end

        # Only labels that are at hand can be looked at. `fit` checks its own before they reach a
        # trace.
        def refuse_fractions(name, labels)
          return if !float?(labels) || Dispatch::Scope.current.builder

          flat = Tf.reshape(labels, [-1])
          fractions = Tf.boolean_mask(flat, flat.ne(Math.floor(flat)))
          return if fractions.element_count.zero?

          example = fractions[0].value.round(6)
          invalid!("#{name}: the labels must be whole class numbers, and one is #{example}")
        end

        # A weight for each value: that of a sample covers all of its values.
        def weights_for(values, sample_weight)
          weights = cast_to(sample_weight, :float)
          in_a_column = weights.num_dims > values.num_dims && weights.shape.last == 1
          weights = Tf.squeeze(weights, axis: -1) if in_a_column
          weights = Tf.expand_dims(weights, -1) while weights.num_dims < values.num_dims
          Tf.broadcast_to(weights, shape_of(values))
        end

        # As `weights_for`, with 0 where the mask is false. nil if there are neither.
        def masked_weights(values, sample_weight, mask)
          [sample_weight, mask].compact.map { |factor| weights_for(values, factor) }.reduce(:*)
        end

        # How many values there are, as a Float or a float tensor.
        def size_of(values) = values.element_count&.to_f || cast_to(Tf.size(values), :float)

        # Yields the aligned labels and predictions, and takes the mean along the last axis of the
        # block's result.
        def mean_per_sample(name, y_true, y_pred)
          values = yield(*aligned(name, y_true, y_pred))
          values.num_dims.zero? ? values : Math.reduce_mean(values, axis: -1)
        end

        private

        def same_shape?(x, y) = Dispatch::Shapes.compatible?(x.shape, y.shape)
        def lacks_last_axis?(x, other) = other.shape&.last == 1 && x.num_dims == other.num_dims - 1

        def refuse_shapes(name, y_true, y_pred)
          hint = "; for class numbers, use the sparse form" if name.include?("categorical")
          invalid!("#{name}: labels of shape #{y_true.shape} do not match predictions of shape " \
                   "#{y_pred.shape}#{hint}")
        end
      end
    end
    private_constant :Targets
  end
end
