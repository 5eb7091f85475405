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
          batches = Feeder.first(batches_of(x, batch_size), steps, "steps")
          step = nil
          results = []
          batches.each do |batch|
            step ||= @state.ensure_trainer.predict_step(batch)
            results << step.call(batch)
          end
          join(results)
        end

        def answers(records)
          answers = TensorFlow::Model.const_get(:Answers)
          specs = @state.record_specs
          found = []
          records = Dispatch::Records::Relation.settle(records)
          Dispatch::Records.each_table(records, answers::BATCH, partial: true) do |table|
            outputs = @state.named_outputs(one_batch(RecordSource.tensors(table, specs)))
            found.concat(answers.of(outputs, table, specs.map(&:name)))
          end
          found
        end

        def one_batch(x)
          batch = @state.accept_input(x)
          @state.ensure_trainer.predict_step(batch).call(batch)
        end

        private

        # A dataset's labels are passed over.
        def batches_of(x, batch_size)
          return record_batches(x, batch_size) if @state.records?(x)

          unless x.is_a?(Data::Dataset)
            return Batches::InMemory.new(Feeder.inputs(@state, x), Feeder.batch_size(batch_size))
          end

          Batches::FromDataset.new(x) do |element|
            Feeder.inputs(@state, element.is_a?(Array) ? element.first : element)
          end
        end

        def record_batches(x, batch_size)
          specs = @state.record_specs
          source = RecordSource.new(Dispatch::Records::Relation.settle(x))
          RecordBatches.new(source, Feeder.batch_size(batch_size), partial: true) do |table|
            @state.accept_input(RecordSource.tensors(table, specs))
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
