# frozen_string_literal: true

require_relative "compilation"
require_relative "feeder"
require_relative "step"

module TensorFlow
  module Keras
    # A model's traced steps. They live apart from the model, whose subclasses may use any names they like.
    class Trainer
      XLA_LAYERS = /\ATensorFlow::Keras::Layers::(?!Conv|Depthwise|LSTM|GRU|Embedding|Lambda)/
      OVERRIDES = %i[train_step test_step predict_step compute_loss].freeze

      # Whether the running `fit` has validation data.
      attr_accessor :validates

      def initialize(model, compilation = nil, strategy: nil, jit_compile: false, run_eagerly: false)
        overridden = OVERRIDES.find { |name| model.respond_to?(name) }
        raise UnimplementedError, "overriding #{overridden} is not implemented; train with a GradientTape" if overridden

        @model = model
        @compilation = compilation
        @strategy = strategy
        @jit_compile = jit_compile
        @run_eagerly = run_eagerly
      end

      def compiled? = !@compilation.nil?
      def compilation = @compilation || raise(FailedPreconditionError, "call compile before fit or evaluate")
      def feeder(class_weight = nil) = Feeder.new(@model, compilation, class_weight)
      def logs = TensorFlow::Model::Outputs[compilation.metrics.map { |name, metric| [name, metric.result.value] }]

      def train_step = step(:train, jit_compile: xla?) { |batch| train(batch) }

      # Takes inputs as the model accepts them, and builds it on the first.
      def predict_step(example)
        Invocation.rehearse(@model, [Nest.map(example) { TensorSpec.from_tensor(_1) }], {}) unless @model.built?
        step(:predict) { |inputs| @model.call(inputs, training: false) }
      end

      # The logs of one pass without training. Yields after each batch.
      def measure(batches)
        @model.reset_metrics
        test = nil
        batches.each do |batch|
          (test ||= step(:test) { |own| record(own, *forward(*own, false)) }).call(batch)
          yield if block_given?
        end
        logs
      end

      private

      def layers = @model.__send__(:all_layers)

      # The predictions and the losses.
      def forward(x, y, weights, training, share = 1, updates = nil)
        Invocation.gather(updates) do |pass|
          predictions = @model.call(x, training:)
          [predictions, compilation.losses(y, predictions, weights, pass.losses + @model.weight_penalties, share)]
        end
      end

      def backward(batch, share, updates)
        tape = GradientTape.new
        predictions, losses = tape.record { forward(*batch, true, share, updates) }
        [tape.gradient(losses.first, @model.trainable_weights), predictions, losses]
      end

      def train(batch)
        gradients, *results = @strategy ? @strategy.spread(batch, &method(:backward)) : backward(batch, 1, nil)
        optimizer = compilation.optimizer or raise InvalidArgumentError, "compile needs an optimizer"
        optimizer.apply(gradients, @model.trainable_weights) unless gradients.empty?
        record(batch, *results)
      end

      def record((_, labels, weights), predictions, losses)
        compilation.record(labels, predictions, weights, losses)
        nil
      end

      def xla?
        return @jit_compile && !@strategy unless @jit_compile.to_s == "auto"

        !@strategy && layers.all? { |layer| suits_xla?(layer) }
      end

      # XLA halves the step of dense layers. It gains nothing on convolutions, is slow to compile unrolled
      # sequences, and lets an id outside an embedding pass.
      def suits_xla?(layer) = layer.is_a?(Sequential) || layer.is_a?(Functional) || XLA_LAYERS.match?(layer.class.name)

      # Adding or freezing a layer makes every trace out of date.
      def step(kind, jit_compile: false, &body)
        return body if @run_eagerly

        layout = layers.map { |layer| [layer, layer.trainable?] }
        @steps = {} unless @layout == layout
        @layout = layout
        @steps[kind] ||= Step.new(jit_compile:, reduce_retracing: !@strategy, &body)
      end
    end
    private_constant :Trainer
  end
end
