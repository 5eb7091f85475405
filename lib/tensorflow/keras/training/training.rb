# frozen_string_literal: true

require_relative "fitting"
require_relative "trainer"

module TensorFlow
  module Keras
    # A model's `compile`, `fit`, `evaluate` and `predict`.
    module Training
      # A callback sets this to end `fit` after the present batch.
      def stop_training = keras_state.stop_training

      def stop_training=(flag)
        keras_state.stop_training = flag
      end

      # `loss:` and the metrics take names, objects or lambdas; for several outputs, an Array or a Hash of those.
      # `jit_compile: :auto` uses XLA where it is the faster.
      def compile(optimizer: "rmsprop", loss: nil, loss_weights: nil, metrics: nil, weighted_metrics: nil,
                  jit_compile: :auto, run_eagerly: false)
        compilation = Dispatch::Scope.eagerly { Compilation.new(optimizer, loss:, loss_weights:, metrics:, weighted_metrics:) }
        state = keras_state
        state.shuffler ||= SeedGenerator.new
        state.strategy = Thread.current[:tensorflow_strategy] || state.strategy
        state.trainer = Trainer.new(self, compilation, strategy: state.strategy, jit_compile:, run_eagerly:)
        self
      end

      def optimizer = keras_state.trainer&.optimizer
      def metrics = keras_state.trainer&.metrics || []
      def reset_metrics = metrics.each(&:reset_state).then { nil }

      # Takes tensors, Arrays or a batched dataset of [x, y] or [x, y, weights]. Returns the History.
      def fit(samples = nil, labels = nil, x: samples, y: labels, batch_size: nil, epochs: 1, verbose: :auto,
              callbacks: nil, validation_split: nil, validation_data: nil, shuffle: true, class_weight: nil,
              sample_weight: nil, initial_epoch: 0, steps_per_epoch: nil, validation_steps: nil,
              validation_batch_size: nil, validation_freq: 1)
        span = Feeder.whole(initial_epoch, "initial_epoch", 0)...Feeder.whole(epochs, "epochs", 0)
        feeder = trainer.feeder(class_weight, "training")
        batches = feeder.batches(x, y, sample_weight, batch_size)
        if validation_data
          held_out = trainer.feeder(nil, "validation").held_out(validation_data, validation_batch_size || batch_size)
        else
          batches, held_out = feeder.split(batches, validation_split)
        end
        held_out &&= Feeder.limit(held_out, validation_steps, "validation_steps")
        batches = Feeder.limit(batches, steps_per_epoch, "steps_per_epoch")
        trainer.validates = !held_out.nil?
        fitting = Fitting.new(self, batches, (keras_state.shuffler if shuffle), callbacks, verbose)
        fitting.run(span, held_out, Feeder.whole(validation_freq, "validation_freq"))
      end

      # The loss, followed by the metrics if there are any; with `return_dict:`, a Hash.
      def evaluate(samples = nil, labels = nil, x: samples, y: labels, batch_size: nil, verbose: :auto,
                   sample_weight: nil, steps: nil, return_dict: false)
        batches = Feeder.limit(trainer.feeder.batches(x, y, sample_weight, batch_size), steps, "steps")
        progress = Progress.new(verbose, batches.size).tap(&:start)
        logs = trainer.measure(batches) { |so_far| progress.advance(&so_far) }
        progress.finish(logs)
        logs_as(logs, return_dict)
      end

      # The outputs for all samples, as tensors. It prints nothing.
      def predict(x, batch_size: nil, steps: nil, verbose: nil) # rubocop:disable Lint/UnusedMethodArgument
        step = nil
        results = []
        batches = Feeder.limit(Feeder.new(self, nil).inputs(x, batch_size), steps, "steps")
        batches.each { |batch| results << (step ||= trainer.predict_step(batch)).call(batch) }
        invalid!("there are no samples") if results.empty?
        Dispatch::Structure.pack(results.first, results.map { Dispatch::Structure.flatten(_1) }.transpose.map { |parts| Tf.concat(parts, 0) })
      ensure
        batches&.close
      end

      # The outputs for all of `x`, in one step.
      def predict_on_batch(x) = accept_input(x).then { |batch| trainer.predict_step(batch).call(batch) }

      # One step on all of `x`. Returns what `evaluate` does.
      def train_on_batch(x, y = nil, sample_weight: nil, class_weight: nil, return_dict: false)
        batch = trainer.feeder(class_weight, "training").batches(x, y, sample_weight, nil).data
        logs_as(trainer.train_once(batch), return_dict)
      end

      # @api private
      def trainer = keras_state.trainer ||= Trainer.new(self)

      private

      def logs_as(logs, hash)
        return logs if hash

        logs.size == 1 ? logs.values.first : logs.values
      end
    end
    private_constant :Training
  end
end
