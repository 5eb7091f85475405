# frozen_string_literal: true

require_relative "layer"
require_relative "model_state"
require_relative "summary"
require_relative "training/fitting"
require_relative "training/prediction"
require_relative "training/trainer"

module TensorFlow
  module Keras
    # Layers that train, predict and save as one. Subclass it and define `call`, or give it
    # `inputs:` and `outputs:`. A subclass may also define `train_step(data)` and `test_step(data)`,
    # which return a Hash of figures to log, or override {#compute_loss} and {#compute_metrics}.
    #
    # @example
    #   input = Tf::Keras::Input([2])
    #   output = Tf::Keras::Layers::Dense.new(1).call(input)
    #   model = Tf::Keras::Model.new(inputs: input, outputs: output)
    #   model.compile(optimizer: :sgd, loss: :mse)
    #   model.fit([[0, 1], [1, 0]], [1, 0], epochs: 2, verbose: 0).epoch # => [0, 1]
    #   model.predict([[1, 1]]).shape # => [1, 1]
    class Model < Layer
      Declaration.write(self) { state_class ModelState }

      # @api private
      # With inputs and outputs, the result is a Functional.
      def self.new(*arguments, **options, &)
        wired = equal?(Model) && (arguments.any? || options.key?(:inputs))
        wired ? Functional.new(*arguments, **options) : super
      end

      # The layers that it holds itself, without those within them. Ops are not among them.
      def layers = State.of(self).direct_layers.uniq.grep_v(Operations::Node)

      # One of `layers`, by its name or its place.
      def get_layer(name = nil, index: nil)
        found = index ? layers[index] : layers.find { |layer| layer.name == name.to_s }
        return found if found

        raise NotFoundError,
              "#{self.name} has no layer #{(index || name).inspect}; it has #{layers.map(&:name)}"
      end

      # Makes the weights, for inputs of this shape with its batch dimension.
      def build(input_shape)
        State.of(self).request_dry_run(input_shape)
        self
      end

      # Whether it has its weights. Its layers are built by its first call, so only a call that came
      # through counts.
      def built? = super && !State.of(self).build_specs.nil?

      # Prints a table of the layers, their output shapes and their weights.
      def summary(io = $stdout)
        State.of(self).require_built
        io.puts(Summary.new(self))
      end

      # Says how to train it, and returns the model. `loss:` and the metrics take names, objects or
      # lambdas; for several outputs, an Array or a Hash of those. `jit_compile: :auto` uses XLA
      # where it is faster, and `run_eagerly:` runs each step untraced.
      def compile(optimizer: "rmsprop", loss: nil, loss_weights: nil, metrics: nil,
                  weighted_metrics: nil, jit_compile: :auto, run_eagerly: false)
        compilation = Dispatch::Scope.eagerly do
          Training::Compilation.new(optimizer, loss:, loss_weights:, metrics:, weighted_metrics:)
        end
        State.of(self).compile(compilation, jit_compile:, run_eagerly:)
        self
      end

      # The optimizer that `compile` was given, or nil.
      def optimizer = State.of(self).compilation&.optimizer

      # The metrics that training updates, with the mean loss first. With a step, a `compute_loss`
      # or a `compute_metrics` of its own, those that it holds follow.
      def metrics
        state = State.of(self)
        (state.compilation&.metrics&.values || []) | state.own_metrics
      end

      # Sets all of `metrics` back to zero.
      def reset_metrics
        metrics.each(&:reset_state)
        nil
      end

      # The loss of one batch: that of `compile`, plus `losses`. The arguments go by position or by
      # name. A subclass may override it with parameters named `x, y, y_pred, sample_weight`, and
      # `training:` if it needs that, and `fit` and `evaluate` then use its result.
      #
      # @example
      #   model = Tf::Keras::Sequential.new([Tf::Keras::Layers::Identity.new]).compile(loss: :mse)
      #   model.compute_loss(y: [[1.0]], y_pred: model.call([[3.0]])) # => 4.0
      def compute_loss(samples = nil, labels = nil, predictions = nil, weights = nil,
                       trains = true, # rubocop:disable Style/OptionalBooleanParameter
                       x: samples, # rubocop:disable Lint/UnusedMethodArgument
                       y: labels, y_pred: predictions, sample_weight: weights,
                       training: trains) # rubocop:disable Lint/UnusedMethodArgument
        Training::Scoring.new(self).loss(y, y_pred, sample_weight)
      end

      # Counts one batch into the metrics of `compile`, and gives the results of all `metrics` by
      # name. A subclass may override it as it may `compute_loss`, and what it returns is logged.
      def compute_metrics(samples = nil, labels = nil, predictions = nil, weights = nil,
                          x: samples, # rubocop:disable Lint/UnusedMethodArgument
                          y: labels, y_pred: predictions, sample_weight: weights)
        Training::Scoring.new(self).metrics(y, y_pred, sample_weight)
      end

      # Whether `fit` is to end after the present batch.
      def stop_training = State.of(self).stop_training

      # A callback sets this to end `fit` after the present batch.
      def stop_training=(flag)
        State.of(self).stop_training = flag
      end

      # Trains it, and returns the History. The data is tensors, Arrays, or a batched dataset of [x,
      # y] or [x, y, weights]. `validation_split:` holds the last samples out, and `class_weight:`
      # is a Hash from classes to weights. Labels that are Strings or Symbols name {#classes}.
      #
      # A model with a FeatureSpace also takes records or a relation, with their labels or the name
      # of the column that has those, and a dataset of records with or without batches.
      def fit(samples = nil, labels = nil, x: samples, y: labels, batch_size: nil, epochs: 1,
              verbose: :auto, callbacks: nil, validation_split: nil, validation_data: nil,
              shuffle: true, class_weight: nil, sample_weight: nil, initial_epoch: 0,
              steps_per_epoch: nil, validation_steps: nil, validation_batch_size: nil,
              validation_freq: 1)
        fitting = Training::Fitting.new(self, initial_epoch:, epochs:)
        fitting.train_on(x, y, sample_weight:, class_weight:, batch_size:, shuffle:)
        fitting.validate_on(validation_data, validation_split,
                            validation_batch_size || batch_size, validation_steps)
        fitting.limit(steps_per_epoch)
        fitting.run(callbacks, verbose, validation_freq)
      end

      # The loss, followed by the metrics if there are any; with `return_dict:`, a Hash of them.
      def evaluate(samples = nil, labels = nil, x: samples, y: labels, batch_size: nil,
                   verbose: :auto, sample_weight: nil, steps: nil, return_dict: false)
        trainer = State.of(self).ensure_trainer
        batches = trainer.feeder.batches(x, y, sample_weight, batch_size)
        batches = Training::Feeder.first(batches, steps, "steps")
        progress = Training::Progress.new(verbose, batches.size)
        progress.start
        logs = trainer.measure(batches) { |logs_so_far| progress.advance(&logs_so_far) }
        progress.finish(logs)
        return_dict ? logs : Training::Scoreboard.figures(logs)
      end

      # The outputs for all samples, as tensors. It prints nothing.
      def predict(x, batch_size: nil, steps: nil,
                  verbose: nil) # rubocop:disable Lint/UnusedMethodArgument
        Training::Prediction.new(self).all(x, batch_size, steps)
      end

      # A Hash of plain Ruby values for each record, as {TensorFlow::Model#predict_records} gives.
      # It has each output by name, and with `classes` the best one as "label".
      def predict_records(records) = Training::Prediction.new(self).answers(records)

      # The Strings that it was trained on as labels, in the order of their numbers, or nil. For a
      # model with a FeatureSpace, booleans name classes too.
      def classes = State.of(self).classes&.names

      # The outputs for all of `x`, in one step.
      def predict_on_batch(x) = Training::Prediction.new(self).one_batch(x)

      # Takes one training step on all of `x`, and returns what `evaluate` does.
      def train_on_batch(x, y = nil, sample_weight: nil, class_weight: nil, return_dict: false)
        trainer = State.of(self).ensure_trainer
        batch = trainer.feeder(class_weight, "training").batches(x, y, sample_weight, nil).data
        logs = trainer.train_once(batch)
        return_dict ? logs : Training::Scoreboard.figures(logs)
      end

      # Writes Keras 3's own format, with the optimizer's state, and returns the full path. That
      # ends in .keras.
      def save(filepath) = Saving::Archive.write(self, filepath)

      # Writes the weights alone, and returns the full path. That ends in .weights.h5.
      def save_weights(filepath) = Saving::Archive.write_weights(self, filepath)

      # Reads the weights of a built model from a .weights.h5, a .keras or a legacy .h5 file. From
      # a .keras file it also takes the `classes` that they were trained for.
      def load_weights(filepath)
        Saving::Archive.read_weights(self, filepath)
        Saving::ImagenetScaling.warn_if_lacking(self)
        self
      end

      # Writes a SavedModel that takes any batch size, and returns its folder.
      def export(filepath) = SavedModel.save(self, filepath)
    end
  end
end
