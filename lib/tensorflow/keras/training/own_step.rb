# frozen_string_literal: true

require_relative "feeder"

module TensorFlow
  module Keras
    module Training
      # A model's own `train_step` or `test_step`, which stands in for the usual one.
      class OwnStep
        NAMES = %i[train_step test_step].freeze

        # Only the step knows what its data means, so none of it is matched to outputs or checked.
        class Feeder < Training::Feeder
          def convert(x, y = nil, sample_weight = nil)
            if @class_weight
              invalid!("class_weight: is not for a model's own train_step; pass sample_weight:")
            end
            invalid!("there is no input x") if x.nil?

            [x, y, sample_weight].map { |part| Dispatch::Tuples.tensors(part) unless part.nil? }
          end

          def check(*) = nil
          def labels_for(_inputs, _labels) = nil

          private

          def numbered(_inputs, labels) = labels

          def dataset_batches(dataset)
            Batches::FromDataset.new(dataset) { |element| convert(element) }
          end
        end

        # nil if the model has no such method.
        def self.of(model, name) = (new(model, name) if model.respond_to?(name))
        def self.used_by?(model) = NAMES.any? { |name| model.respond_to?(name) }

        # Refuses methods of the model that nothing here would call.
        def self.check(model, strategy)
          if model.respond_to?(:predict_step)
            raise UnimplementedError, "overriding predict_step is not implemented; override call"
          end
          return unless strategy && State.of(model).own_training?

          raise UnimplementedError, "a model with its own step, compute_loss or " \
                                    "compute_metrics cannot train on a cluster"
        end

        # Whether it has both, so that nothing but those reads what `compile` was given.
        def self.replace_all?(model) = NAMES.all? { |name| model.respond_to?(name) }

        # What the method of that name returned, as tensors by name.
        def self.figures(name, figures)
          unless figures.is_a?(Hash)
            Backend.invalid!("#{name} must return a Hash of figures to log, such as " \
                             "{loss: tracker.result}; got #{figures.class}")
          end
          figures.to_h { |label, figure| [label.to_s, Backend.tensor(figure)] }
        end

        def initialize(model, name)
          @model = model
          @name = name
        end

        # Gives the step's figures as tensors, by name.
        def call(batch)
          figures = StepLosses.collect { @model.public_send(@name, data_of(*batch)) }
          warn_of_unused if OwnStep.replace_all?(@model)
          OwnStep.figures(@name, figures)
        end

        private

        # `compute_loss` and `compute_metrics` would have resolved the compilation.
        def warn_of_unused
          state = State.of(@model)
          unused, = state.compilation.given.find { |_, value| value }
          return if !unused || state.compilation.resolved? || state.extras[:warned_of_unused]

          state.extras[:warned_of_unused] = true
          warn "#{@model.name}: #{@name} does not use the #{unused}: of compile; " \
               "call compute_loss and compute_metrics there"
        end

        def data_of(x, y, weights)
          return [x, y, weights] if weights

          y ? [x, y] : x
        end
      end
    end
  end
end
