# frozen_string_literal: true

require_relative "any_length_step"
require_relative "auto_step"
require_relative "compilation"
require_relative "feeder"
require_relative "overridden_scoring"
require_relative "own_step"
require_relative "scoreboard"
require_relative "step_cache"

module TensorFlow
  module Keras
    module Training
      # A model's traced steps.
      class Trainer
        # Whether the running `fit` has validation data.
        attr_accessor :validates
        attr_reader :scoreboard

        def initialize(model, compilation = nil, strategy: nil, jit_compile: false,
                       run_eagerly: false)
          OwnStep.check(model, strategy)
          Override.check(model) if compilation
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

        def compilation
          @compilation || raise(FailedPreconditionError, "call compile before fit or evaluate")
        end

        def feeder(class_weight = nil, purpose = nil)
          # Their ops would become part of that trace.
          if Dispatch::Scope.current.builder
            raise FailedPreconditionError, "fit and evaluate cannot run in a traced function"
          end

          own = OwnStep.of(@model, purpose == "training" ? :train_step : :test_step)
          (own ? OwnStep::Feeder : Feeder).new(@model, compilation, class_weight, purpose)
        end

        # `steps` on batches like `example` are about to be taken, and `later` ones are planned.
        def train_step(example, steps, later = 0)
          body = ->(batch) { train(batch) }
          return body if @run_eagerly

          step = cached(:train) { new_train_step(&body) }
          step.expect(example, steps, later) if step.is_a?(AutoStep)
          step
        end

        # The logs of one step.
        def train_once(batch)
          scoreboard.pass do |pass|
            scoreboard.step(pass) { train_step(batch, 1).call(batch) }
            scoreboard.logs(pass)
          end
        end

        # Takes inputs as the model accepts them, and builds it on the first.
        def predict_step(example)
          unless @model.built?
            specs = Dispatch::Structure.map(example) { |x| TensorSpec.from_tensor(x) }
            DryRun.call(@model, [specs])
          end
          # In a context of its own, the model does not keep the trace's tensors as its `losses`.
          step(:predict) { |inputs| CallContext.open { @model.call(inputs, training: false) } }
        end

        # The logs of one pass without training. After each batch, it yields a lambda for the logs
        # so far.
        def measure(batches)
          test_step = nil
          scoreboard.pass do |pass|
            batches.each do |batch|
              test_step ||= step(:test) { |own| test(own) }
              scoreboard.step(pass) { test_step.call(batch) }
              yield -> { scoreboard.logs(pass) } if block_given?
            end
            Batches.refuse_empty_pass unless test_step
            scoreboard.logs(pass)
          end
        end

        # Whether batches with NaN or infinity still give a finite loss and finite gradients. A
        # user's own layer or loss may treat such values as missing; the built-in ones do not.
        def copes_with?(batches)
          return false if compilation.known_maths? && layers.all? { Declaration.known_maths?(_1) }

          trial = step(:trial) do |batch|
            gradients, _, losses = backward(batch, 1, [])
            Tf.stack([losses.first, *gradients.compact].map { |x| Finite.all?(x) })
          end
          batches.enum_for(:each).all? do |batch|
            Finite.problem(batch, "").nil? || trial.call(batch).value.all?
          end
        end

        private

        def layers = State.of(@model).all_layers

        # The predictions and the losses. See CallContext.open for `updates`.
        def forward(batch, training:, share: 1, updates: nil)
          x, y, weights = batch
          CallContext.open(updates) do |context|
            predictions = @model.call(x, training:)
            refuse_unheld(context.called) if training
            own = OverriddenScoring.of(@model)
            next [predictions, [own.loss(batch, predictions, context, training:)]] if own

            extra = context.losses + State.of(@model).weight_penalties
            [predictions, compilation.losses(y, predictions, weights, extra, share)]
          end
        end

        def refuse_unheld(called)
          held = @model.weights.to_h { |weight| [weight, true] }
          unheld = (called - layers).find { |layer| !layer.trainable_weights.all?(&held) }
          return unless unheld

          raise FailedPreconditionError,
                "#{@model.name} calls #{unheld.name} without holding it, so its weights would be " \
                "neither trained nor saved. Keep it in an instance variable of a layer, " \
                "or set its trainable to false"
        end

        # The gradients, the predictions and the losses.
        def backward(batch, share = 1, updates = nil)
          tape = GradientTape.new
          predictions, losses = tape.record { forward(batch, training: true, share:, updates:) }
          [tape.gradient(losses.first, @model.trainable_weights), predictions, losses]
        end

        def test(batch)
          own = OwnStep.of(@model, :test_step)
          own ? own.call(batch) : record(batch, *forward(batch, training: false))
        end

        def train(batch)
          own = OwnStep.of(@model, :train_step)
          return own.call(batch) if own

          gradients, *results = @strategy&.spread(batch, &method(:backward)) || backward(batch)
          optimizer = compilation.optimizer
          raise InvalidArgumentError, "compile needs an optimizer" unless optimizer

          optimizer.apply(gradients, @model.trainable_weights) unless gradients.empty?
          record(batch, *results)
        end

        def record(batch, predictions, losses)
          own = OverriddenScoring.of(@model)
          return own.record(batch, predictions, losses.first) if own

          _, labels, weights = batch
          compilation.record(labels, predictions, weights, losses)
          nil
        end

        # A cluster never uses XLA.
        def new_train_step(&)
          return Step.new(&) if @strategy

          auto = @jit_compile.to_s == "auto"
          return AutoStep.new(&) if auto && suits_xla?

          return Step.new(jit_compile: true, reduce_retracing: true, &) if @jit_compile && !auto

          plain_step(&)
        end

        def plain_step(&)
          return Step.new(&) if @strategy
          return AnyLengthStep.new(State.of(@model).input_specs, &) if any_length?

          Step.new(reduce_retracing: true, &)
        end

        def any_length?
          return false unless @model.built? && AnyLengthStep.suits?(layers)

          @compilation.nil? || (@compilation.known_maths? && @compilation.known_metrics?)
        end

        def suits_xla?
          !State.of(@model).own_training? && layers.all? { |layer| State.of(layer).suits_xla? }
        end

        def step(kind, &body)
          return body if @run_eagerly

          cached(kind) { plain_step(&body) }
        end

        # Adding, freezing or adapting a layer makes every trace out of date. The steps and their
        # layout change as one.
        def cached(kind)
          layout = layers.map { [_1, _1.trainable?, State.of(_1).extras[:learned]] }
          cache = @cache
          cache = @cache = StepCache.new(layout) unless cache&.layout == layout
          cache.steps[kind] ||= yield
        end
      end
    end
  end
end
