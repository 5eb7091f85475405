# frozen_string_literal: true

module TensorFlow
  module Keras
    module Metrics
      # Narrows a batch down to some of its classes, which lie along the last axis.
      module Classes
        class << self
          # The check of `class_id:`.
          def id(value, check) = value && check.integer(value)

          # The labels and the scores of the metric's `class_id`, or all if it has none.
          def chosen(metric, labels, scores)
            id = State.of(metric)[:class_id]
            id ? [labels, scores].map { |x| column(metric.name, x, id) } : [labels, scores]
          end

          # The scores, with all but the `count` highest of each sample below any threshold.
          def highest(name, scores, count)
            classes = Backend.dims(scores).last
            if classes.nil? || (classes.is_a?(Integer) && classes < count)
              Backend.invalid!("#{name}: there is no top_k #{count} in a shape of #{scores.shape}")
            end

            _, places = Math.top_k(scores, k: count)
            among_them = Math.reduce_sum(Tf.one_hot(places, classes), axis: -2) > 0
            Tf.where(among_them, scores, -Float::INFINITY)
          end

          private

          def column(name, x, id)
            classes = x.shape.last if x.num_dims > 1
            unless classes && (-classes...classes).cover?(id)
              Backend.invalid!("#{name}: there is no class_id #{id} in a shape of #{x.shape}")
            end

            Tf.gather(x, [id % classes], axis: x.num_dims - 1)
          end
        end
      end
      private_constant :Classes
    end
  end
end
