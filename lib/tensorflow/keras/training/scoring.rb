# frozen_string_literal: true

module TensorFlow
  module Keras
    module Training
      # Model's own `compute_loss` and `compute_metrics`: what `compile` was given, applied to
      # labels and predictions in the forms that a program has them in.
      class Scoring
        def initialize(model)
          @model = model
          @state = State.of(model)
          @compilation = @state.compilation
        end

        def loss(y, y_pred, sample_weight)
          compiled = @compilation&.given&.fetch(:loss)
          # This also readies the metrics, which a step may go on to update itself.
          batch = per_output(y, y_pred, sample_weight) if compiled || (@compilation && y_pred)
          return compiled_loss(*batch) if compiled

          @model.losses.reduce(:+) || Backend.invalid!("there is no loss; give one to compile")
        end

        # The results of all metrics, by the names under which they are logged.
        def metrics(y, y_pred, sample_weight)
          raise FailedPreconditionError, "call compile before compute_metrics" unless @compilation

          if @compilation.given.values_at(:metrics, :weighted_metrics).any?
            @compilation.update_metrics(*per_output(y, y_pred, sample_weight))
          end
          compiled = @compilation.metrics
          own = (@state.own_metrics - compiled.values).to_h { |metric| [metric.name, metric] }
          TensorFlow::Model::Outputs[compiled.merge(own).transform_values(&:result)]
        end

        private

        # As in Keras, the mean loss of each output is kept here, and that of the total by the step.
        def compiled_loss(labels, predictions, weights)
          @compilation.outputs.zip(labels) do |output, y_true|
            Backend.invalid!("there are no labels for #{output.name}") if output.loss && !y_true
          end
          total, *own = @compilation.losses(labels, predictions, weights, @model.losses)
          @compilation.track([nil, *own], predictions)
          total
        end

        # The labels, the predictions and the weights, each as an Array.
        def per_output(y, y_pred, sample_weight)
          Backend.invalid!("there are no predictions y_pred") if y_pred.nil?

          plain = y_pred.is_a?(Array) && Dispatch::Structure.flatten(y_pred).none?(Tensor)
          y_pred = Backend.tensor(y_pred) if plain
          names = @compilation.resolved? ? @compilation.names : @state.output_names(y_pred)
          predictions = in_order(y_pred, names)
          resolve(names, predictions) unless @compilation.resolved?
          weights = Parts.weights_per_output(sample_weight, names)
          [Parts.per_output(y, names, "y"), predictions, weights]
        end

        def in_order(y_pred, names)
          return Parts.split(y_pred, names, "y_pred").map { Backend.tensor(_1) } if y_pred in Hash

          predictions = Dispatch::Structure.flatten(y_pred)
          return predictions if predictions.size == names.size

          Backend.invalid!("y_pred has #{predictions.size} tensors, and the outputs are #{names}")
        end

        # This may be within a trace, and within a pass that began before the metrics were known.
        def resolve(names, predictions)
          specs = predictions.map { |x| x.shape ? Parts.any_batch(x) : TensorSpec.new(nil) }
          Dispatch::Scope.eagerly do
            known = @compilation.metrics.values
            @compilation.resolve(names, specs, [])
            (@compilation.metrics.values - known).each(&:reset_state)
          end
        end
      end
    end
  end
end
