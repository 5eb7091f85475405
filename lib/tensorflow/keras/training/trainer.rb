# frozen_string_literal: true

require_relative "auto_step"
require_relative "compilation"
require_relative "feeder"
require_relative "scoreboard"

module TensorFlow
  module Keras
    # A model's traced steps. They live apart from the model, whose subclasses may use any names they like.
    class Trainer
      XLA_LAYERS = /\ATensorFlow::Keras::Layers::(?!Conv|Depthwise|LSTM|GRU|Embedding|Lambda)/
      OVERRIDES = %i[train_step test_step predict_step compute_loss].freeze
      StepCache = Struct.new(:layout, :steps)

      # Whether the running `fit` has validation data.
      attr_accessor :validates
      attr_reader :scoreboard

      def initialize(model, compilation = nil, strategy: nil, jit_compile: false, run_eagerly: false)
        overridden = OVERRIDES.find { |name| model.respond_to?(name) }
        raise UnimplementedError, "overriding #{overridden} is not implemented; train with a GradientTape" if overridden

        @model = model
        @compilation = compilation
        @strategy = strategy
        @jit_compile = jit_compile
        @run_eagerly = run_eagerly
        start_afresh
      end

      # Also for a copy, whose steps must not run on the variables of the original.
      def start_afresh
        @cache = nil
        @scoreboard = Scoreboard.new(@model, @compilation)
      end

      def compiled? = !@compilation.nil?
      def compilation = @compilation || raise(FailedPreconditionError, "call compile before fit or evaluate")
      def optimizer = @compilation&.optimizer
      def metrics = compiled? ? compilation.metrics.values : []

      def feeder(class_weight = nil, purpose = nil)
        # Their ops would become part of that trace.
        raise FailedPreconditionError, "fit and evaluate cannot run in a traced function" if Dispatch::Scope.current.builder

        Feeder.new(@model, compilation, class_weight, purpose)
      end

      # `steps` on batches like `example` are about to be taken, and `later` ones are planned.
      def train_step(example, steps, later = 0)
        body = ->(batch) { train(batch) }
        return body if @run_eagerly

        auto = @jit_compile.to_s == "auto"
        return cached(:train) { AutoStep.new(&body) }.tap { _1.expect(example, steps, later) } if auto && suits_xla?

        jit_compile = @jit_compile && !auto && !@strategy
        cached(:train) { Step.new(jit_compile:, reduce_retracing: !@strategy, &body) }
      end

      # The logs of one step.
      def train_once(batch)
        scoreboard.pass do |pass|
          scoreboard.turn(pass) { train_step(batch, 1).call(batch) }
          scoreboard.logs(pass)
        end
      end

      # Takes inputs as the model accepts them, and builds it on the first.
      def predict_step(example)
        Invocation.rehearse(@model, [Dispatch::Structure.map(example) { TensorSpec.from_tensor(_1) }], {}) unless @model.built?
        step(:predict) { |inputs| @model.call(inputs, training: false) }
      end

      # The logs of one pass without training. After each batch, it yields a lambda for the logs so far.
      def measure(batches)
        test = nil
        scoreboard.pass do |pass|
          batches.each do |batch|
            test ||= step(:test) { |own| record(own, *forward(*own, false)) }
            scoreboard.turn(pass) { test.call(batch) }
            yield -> { scoreboard.logs(pass) } if block_given?
          end
          scoreboard.logs(pass)
        end
      ensure
        batches.close
      end

      # Whether batches with NaN or infinity still give a finite loss and finite gradients. A user's own layer or loss
      # may treat such values as missing; the built-in ones do not.
      def copes_with?(batches)
        return false if compilation.built_in_losses? && layers.all? { |layer| built_in?(layer) }

        trial = step(:trial) do |batch|
          gradients, _, losses = backward(batch, 1, [])
          Tf.stack([losses.first, *gradients.compact].map { |x| Finite.all?(x) })
        end
        batches.enum_for(:each).all? { |batch| !Finite.problem(batch, "") || trial.call(batch).value.all? }
      end

      private

      def layers = @model.__send__(:all_layers)
      def built_in?(layer) = Catalog.built_in?(layer) && !layer.is_a?(Layers::Lambda)

      # The predictions and the losses.
      def forward(x, y, weights, training, share = 1, updates = nil)
        Invocation.gather(updates) do |pass|
          predictions = @model.call(x, training:)
          refuse_strays(pass.called) if training
          [predictions, compilation.losses(y, predictions, weights, pass.losses + @model.weight_penalties, share)]
        end
      end

      def refuse_strays(called)
        held = @model.weights.to_h { |weight| [weight, true] }
        stray = (called - layers).find { |layer| !layer.trainable_weights.all?(&held) } or return
        raise FailedPreconditionError,
              "#{@model.name} calls #{stray.name} without holding it, so its weights would be neither trained nor " \
              "saved. Keep it in an instance variable of a layer, or set its trainable to false"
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

      # XLA halves the step of dense layers. It gains nothing on convolutions, is slow to compile unrolled
      # sequences, and lets an id outside an embedding pass.
      def suits_xla?
        return false if @strategy

        layers.grep_v(Sequential).grep_v(Functional).all? { |layer| XLA_LAYERS.match?(layer.class.name) }
      end

      def step(kind, &body)
        @run_eagerly ? body : cached(kind) { Step.new(reduce_retracing: !@strategy, &body) }
      end

      # Adding or freezing a layer makes every trace out of date. The steps and their layout change as one.
      def cached(kind)
        layout = layers.map { |layer| [layer, layer.trainable?] }
        cache = @cache
        cache = @cache = StepCache.new(layout, {}) unless cache&.layout == layout
        cache.steps[kind] ||= yield
      end
    end
    private_constant :Trainer
  end
end
