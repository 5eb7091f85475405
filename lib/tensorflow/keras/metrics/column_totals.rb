# frozen_string_literal: true

module TensorFlow
  module Keras
    module Metrics
      # The state of a metric that keeps some sums for each column of `[batch, columns]`. Only the
      # first batch tells how many columns there are, so that makes the variable.
      #
      # The sums are float64, since they grow large and are subtracted from each other.
      class ColumnTotals < State
        # Labels, predictions and weights, all float64 and `[batch, columns]`.
        def table(y_true, y_pred, sample_weight)
          labels, scores = Targets.aligned_one_hot(name, y_true, y_pred)
          unless scores.num_dims == 2 && scores.shape.last
            Backend.invalid!("#{name}: the predictions must be [batch, columns], " \
                             "got shape #{scores.shape}")
          end

          weights = Targets.weights_for(scores, sample_weight || 1)
          [labels, scores, weights].map { |x| Backend.cast_to(x, :double) }
        end

        # Each term is `[batch, columns]`, and adds to a sum of its own.
        def add(terms, columns)
          add_sums(Math.reduce_sum(Tf.stack(terms), axis: 1), [terms.size, columns])
        end

        # The last axis of the sums' `shape` is that of the columns.
        def add_sums(sums, shape)
          make_variable(shape) if variables_pending? || deferred_restore
          columns = shape.last
          unless columns == variable.shape.last
            Backend.invalid!("#{name} has counted #{variable.shape.last} columns, " \
                             "and these predictions have #{columns}")
          end

          Tf.assign_add_variable_op(variable, sums)
        end

        # Yields a vector for each term, and gives the block's result as float32. Before the first
        # batch, it gives 0.
        def figure = Backend.floats(variables_pending? ? 0 : yield(*Tf.unstack(variable)))

        def variables_pending? = variable.nil?

        private

        def variable = checkpointed["totals"]

        # The first batch may be a traced one.
        def make_variable(shape)
          device = Dispatch::Scope.current.device
          Concurrency::Exclusive.run do
            Dispatch::Scope.with(builder: nil, tapes: [], device:) do
              zeros = Tf.zeros(shape, dtype: :double)
              checkpointed["totals"] ||= Variable.new(zeros, name: "totals", trainable: false)
              variables_made
            end
          end
        end
      end
      private_constant :ColumnTotals
    end
  end
end
