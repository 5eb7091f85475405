# frozen_string_literal: true

module TensorFlow
  module Keras
    module Metrics
      # What all the metrics of intersection over union share. A subclass has the settings
      # `num_classes` and `target_class_ids` where they are not two and all, and defines
      # `class_numbers(y_true, y_pred)`.
      #
      # Its variable has three rows: for each class, the weight of what was labelled as it, of what
      # was predicted as it, and of what was both.
      class ClassOverlap < Metric
        Declaration.write(self) do
          dtypes = %w[int int32 int64 float32 float64]
          keyword_settings dtype: ->(value, check) { check.choice(value || "int", dtypes) }
          best_mode "max"
        end

        def initialize(dtype: "int", **options)
          super
          check_targets
          zeros = Tf.zeros([3, class_count], dtype: :double) # A float32 stops counting at 2**24.
          areas = Variable.new(zeros, name: "areas", trainable: false)
          State.of(self).checkpointed["areas"] = areas
        end

        # With an integer type, sample weights lose their fractions, as in Keras. `"float32"` keeps
        # them.
        def dtype = State.of(self)[:dtype]

        # Takes in a batch. A label or a prediction that is no class is left out.
        def update_state(y_true, y_pred, sample_weight: nil)
          labels, guesses = class_numbers(y_true, y_pred).map { |x| Backend.cast_to(x, :int32) }
          counted = counted?(labels, guesses)
          weights = Tf.where(counted, weights_for(labels, sample_weight), 0)
          terms = [[weights, labels], [weights, guesses],
                   [Tf.where(labels.eq(guesses), weights, 0), labels]]
          areas = terms.map do |amounts, classes|
            Math.unsorted_segment_sum(amounts, Tf.where(counted, classes, 0), class_count)
          end
          Tf.assign_add_variable_op(State.of(self).checkpointed["areas"], Tf.stack(areas))
        end

        # The mean over those of its classes that have been labelled or predicted.
        def result
          areas = Tf.gather(State.of(self).checkpointed["areas"], targets, axis: 1)
          labelled, predicted, shared = Tf.unstack(areas)
          union = labelled + predicted - shared
          seen = Math.reduce_sum(Backend.cast_to(union > 0, :double))
          total = Math.reduce_sum(Math.divide_no_nan(shared, union))
          Backend.floats(Math.divide_no_nan(total, seen))
        end

        private

        def class_count = State.of(self)[:num_classes] || 2
        def targets = State.of(self).settings.fetch(:target_class_ids) { [*0...class_count] }

        def check_targets
          ids = targets
          return if ids.is_a?(Array) && ids.any? && ids.all?(Integer) && ids.all?(0...class_count)

          wanted = "an Array of classes from 0 to #{class_count - 1}"
          Checks.new(self.class, :target_class_ids).refuse(ids, wanted)
        end

        def counted?(labels, guesses)
          known = [labels, guesses].map { |x| (x >= 0) & (x < class_count) }.reduce(:&)
          ignored = State.of(self)[:ignore_class]
          ignored ? known & labels.ne(ignored) : known
        end

        def weights_for(labels, sample_weight)
          weights = Targets.weights_for(labels, sample_weight || 1)
          if sample_weight && dtype.start_with?("int")
            warn_of_fractions if Backend.float?(Backend.tensor(sample_weight))
            weights = Backend.cast_to(weights, :int64)
          end
          Backend.cast_to(weights, :double)
        end

        def warn_of_fractions
          extras = State.of(self).extras
          return if extras[:warned]

          extras[:warned] = true
          warn "#{name} drops the fractions of sample weights; pass dtype: :float32 to keep them"
        end
      end
      private_constant :ClassOverlap
    end
  end
end
