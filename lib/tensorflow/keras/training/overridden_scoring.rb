# frozen_string_literal: true

require_relative "override"
require_relative "scoring"

module TensorFlow
  module Keras
    module Training
      # The loss and the figures of a usual step, for a model that has an Override. It takes
      # batches as a Feeder makes them.
      class OverriddenScoring
        # nil if the model has no Override.
        def self.of(model) = (new(model) if Override.used_by?(model))

        def initialize(model)
          @model = model
          @state = State.of(model)
        end

        # `context` is that of the model's call.
        def loss(batch, predictions, context, training:)
          loss = StepLosses.collect do
            StepLosses.current.record(@model, context)
            CallContext.outside { run(:compute_loss, :loss, batch, predictions, training:) }
          end
          return Backend.floats(loss) if loss in Tensor | Variable

          Backend.invalid!("compute_loss must return a tensor, got #{loss.class}")
        end

        # Counts the batch into the metrics, and gives the figures to log.
        def record(batch, predictions, loss)
          @state.compilation.track([loss], predictions)
          OwnStep.figures(:compute_metrics, run(:compute_metrics, :metrics, batch, predictions))
        end

        private

        # `usual` is the method of Scoring that serves where there is no Override.
        def run(name, usual, (x, labels, weights), y_pred, **options)
          y, sample_weight = [labels, weights].map do |parts|
            Dispatch::Structure.pack(y_pred, parts) if parts&.any?
          end
          override = Override.of(@model, name)
          return override.call(x:, y:, y_pred:, sample_weight:, **options) if override

          Scoring.new(@model).public_send(usual, y, y_pred, sample_weight)
        end
      end
    end
  end
end
