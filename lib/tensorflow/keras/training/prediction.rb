# frozen_string_literal: true

require_relative "feeder"

module TensorFlow
  module Keras
    module Training
      # A model's `predict` and `predict_on_batch`.
      class Prediction
        def initialize(model)
          @state = State.of(model)
        end

        def all(x, batch_size, steps)
          batches = Feeder.limit(batches_of(x, batch_size), steps, "steps")
          step = nil
          results = []
          batches.each do |batch|
            step ||= @state.ensure_trainer.predict_step(batch)
            results << step.call(batch)
          end
          join(results)
        ensure
          batches&.close
        end

        def one_batch(x)
          batch = @state.accept_input(x)
          @state.ensure_trainer.predict_step(batch).call(batch)
        end

        private

        # A dataset's labels are passed over.
        def batches_of(x, batch_size)
          unless x.is_a?(Data::Dataset)
            return Batches::InMemory.new(Feeder.inputs(@state, x), Feeder.batch_size(batch_size))
          end

          Batches::FromDataset.new(x) do |element|
            Feeder.inputs(@state, element.is_a?(Array) ? element.first : element)
          end
        end

        def join(results)
          raise InvalidArgumentError, "there are no samples" if results.empty?

          by_output = results.map { |result| Dispatch::Composites.flatten(result) }.transpose
          Dispatch::Structure.pack(results.first, by_output.map { |parts| Tf.concat(parts, 0) })
        end
      end
    end
  end
end
