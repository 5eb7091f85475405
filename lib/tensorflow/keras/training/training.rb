# frozen_string_literal: true

require_relative "compilation"
require_relative "feeder"
require_relative "fitting"
require_relative "step"

module TensorFlow
  module Keras
    # A model's `compile`, `fit`, `evaluate` and `predict`.
    module Training
      XLA_LAYERS = /\ATensorFlow::Keras::Layers::(?!Conv|Depthwise|LSTM|GRU|Embedding|Lambda)/
      Steps = Struct.new(:train, :test, :predict)
      private_constant :XLA_LAYERS, :Steps

      # A callback sets this to end `fit` after the present batch.
      attr_accessor :stop_training

      # `loss:` and the metrics take names, objects or lambdas; for several outputs, an Array or a Hash of those.
      # `jit_compile: :auto` uses XLA where it is the faster.
      def compile(optimizer: "rmsprop", loss: nil, loss_weights: nil, metrics: nil, weighted_metrics: nil,
                  jit_compile: :auto, run_eagerly: false)
        @compilation = Scope.eagerly { Compilation.new(optimizer, loss:, loss_weights:, metrics:, weighted_metrics:) }
        @shuffler ||= SeedGenerator.new
        @strategy = Thread.current[:tensorflow_strategy] || @strategy
        @jit_compile = jit_compile
        @run_eagerly = run_eagerly
        @steps = nil
        self
      end

      def optimizer = @compilation&.optimizer
      def metrics = @compilation&.metrics&.values || []
      def reset_metrics = metrics.each(&:reset_state).then { nil }

      # Takes tensors, Arrays or a batched dataset of [x, y] or [x, y, weights]. Returns the History.
      def fit(x, y = nil, batch_size: nil, epochs: 1, verbose: :auto, callbacks: nil, validation_split: 0.0,
              validation_data: nil, shuffle: true, class_weight: nil, sample_weight: nil, initial_epoch: 0,
              steps_per_epoch: nil, validation_steps: nil, validation_batch_size: nil, validation_freq: 1)
        batches = Feeder.new(self, compilation, class_weight).batches(x, y, sample_weight, batch_size)
        if validation_data
          held_out = validation_batches(validation_data, validation_batch_size || batch_size)
        elsif validation_split.nonzero?
          batches, held_out = batches.split(validation_split)
          held_out.data[2] = nil if class_weight
        end
        @validates = !held_out.nil?
        validate = held_out && -> { measure(Feeder.limit(held_out, validation_steps, "validation_steps")) }
        batches = Feeder.limit(batches, steps_per_epoch, "steps_per_epoch")
        fitting = Fitting.new(self, batches, (@shuffler if shuffle), callbacks, verbose)
        span = Feeder.whole(initial_epoch, "initial_epoch", 0)...Feeder.whole(epochs, "epochs", 0)
        fitting.run(span, validate, Feeder.whole(validation_freq, "validation_freq"))
      end

      # The loss, followed by the metrics if there are any; with `return_dict:`, a Hash.
      def evaluate(x, y = nil, batch_size: nil, verbose: :auto, sample_weight: nil, steps: nil, return_dict: false)
        batches = Feeder.limit(Feeder.new(self, compilation).batches(x, y, sample_weight, batch_size), steps, "steps")
        progress = Progress.new(verbose, batches.size).tap(&:start)
        results = measure(batches) { progress.advance { logs } }
        progress.finish(results)
        report(results, return_dict)
      end

      # The outputs for all samples, as tensors. It prints nothing.
      def predict(x, batch_size: nil, steps: nil, verbose: nil) # rubocop:disable Lint/UnusedMethodArgument
        results = []
        Feeder.limit(input_batches(x, batch_size), steps, "steps").each { |batch| results << predict_on_batch(batch) }
        invalid!("there are no samples") if results.empty?
        Nest.pack(results.first, results.map { Nest.flatten(_1) }.transpose.map { |parts| Tf.concat(parts, 0) })
      end

      # The outputs for all of `x`, in one step.
      def predict_on_batch(x) = step(:predict) { |inputs| call(inputs, training: false) }.call(ready(accept(x)))

      # One step on all of `x`. Returns what `evaluate` does.
      def train_on_batch(x, y = nil, sample_weight: nil, class_weight: nil, return_dict: false)
        batch = Feeder.new(self, compilation, class_weight).batches(x, y, sample_weight, nil).data
        reset_metrics
        training_step.call(batch)
        report(logs, return_dict)
      end

      private

      def validates? = @validates
      def compilation = @compilation || raise(FailedPreconditionError, "call compile before fit or evaluate")
      def logs = TensorFlow::Model::Outputs[@compilation.metrics.map { |name, metric| [name, metric.result.value] }]

      def report(logs, as_hash)
        return logs if as_hash

        logs.size == 1 ? logs.values.first : logs.values
      end

      def ready(x)
        Invocation.rehearse(self, [Nest.map(x) { TensorSpec.from_tensor(_1) }], {}) unless built?
        x
      end

      def input_batches(x, batch_size)
        return Batches::InMemory.new(accept(x), Feeder.batch_size(batch_size)) unless x.is_a?(Data::Dataset)

        Batches::FromDataset.new(x) { |element| accept(element.is_a?(Array) ? element.first : element) }
      end

      def validation_batches(data, batch_size)
        x, y, weights = data.is_a?(Data::Dataset) ? [data] : data
        Feeder.new(self, compilation).batches(x, y, weights, (batch_size unless data.is_a?(Data::Dataset)))
      end

      def measure(batches)
        reset_metrics
        test = step(:test) do |(x, y, weights)|
          predictions, losses = forward_pass(x, y, weights, false)
          @compilation.record(y, predictions, weights, losses)
          nil
        end
        batches.each do |batch|
          test.call(batch)
          yield if block_given?
        end
        logs
      end

      # The predictions and the losses.
      def forward_pass(x, y, weights, training, share = 1, updates = nil)
        Invocation.gather(updates) do |pass|
          predictions = call(x, training:)
          [predictions, @compilation.losses(y, predictions, weights, pass.losses + weight_penalties, share)]
        end
      end

      def backward_pass(batch, share, updates)
        tape = GradientTape.new
        predictions, losses = tape.record { forward_pass(*batch, true, share, updates) }
        [tape.gradient(losses.first, trainable_weights), predictions, losses]
      end

      def train_batch(batch)
        gradients, predictions, losses =
          @strategy ? @strategy.spread(batch, &method(:backward_pass)) : backward_pass(batch, 1, nil)
        if trainable_weights.any?
          invalid!("compile needs an optimizer") unless optimizer
          optimizer.apply(gradients, trainable_weights)
        end
        @compilation.record(batch[1], predictions, batch[2], losses)
        nil
      end

      def training_step
        @steps = nil unless @traced_layers == (layout = all_layers.map { [_1, _1.trainable?] }.hash)
        @traced_layers = layout
        step(:train, jit_compile: xla?) { |batch| train_batch(batch) }
      end

      def xla?
        return @jit_compile && !@strategy unless @jit_compile.to_s == "auto"

        !@strategy && all_layers.all? { |layer| suits_xla?(layer) }
      end

      # XLA is several times faster on dense layers, and slower to run or to compile on those that XLA_LAYERS omits.
      def suits_xla?(layer) = layer.is_a?(Sequential) || layer.is_a?(Functional) || XLA_LAYERS.match?(layer.class.name)

      def step(kind, jit_compile: false, &body)
        return body if @run_eagerly

        @steps ||= Steps.new
        @steps[kind] ||= Step.new(jit_compile:, reduce_retracing: !@strategy, &body)
      end
    end
    private_constant :Training
  end
end
