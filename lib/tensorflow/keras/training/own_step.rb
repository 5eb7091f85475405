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
          private

          def dataset_batches(dataset)
            Batches::FromDataset.new(dataset) { |element| convert(element) }
          end

          def convert(x, y = nil, sample_weight = nil)
            if @class_weight
              invalid!("class_weight: is not for a model's own train_step; pass sample_weight:")
            end
            invalid!("there is no input x") if x.nil?

            [x, y, sample_weight].map { |part| Dispatch::Tuples.tensors(part) unless part.nil? }
          end

          def check(*) = nil
        end

        # nil if the model has no such method.
        def self.of(model, name) = (new(model, name) if model.respond_to?(name))
        def self.used_by?(model) = NAMES.any? { |name| model.respond_to?(name) }

        # Refuses what `compile` was given, if the model's own steps would leave it out.
        def self.check(model, compilation, strategy)
          if strategy && used_by?(model)
            raise UnimplementedError, "a model with its own step cannot train on a cluster"
          end

          unused, = compilation.given.find { |_, value| value }
          return unless unused && NAMES.all? { |name| model.respond_to?(name) }

          Backend.invalid!("#{unused}: would never be used, since the model has its own " \
                           "train_step and test_step; compute it there")
        end

        def initialize(model, name)
          @model = model
          @name = name
        end

        # Gives the step's figures as tensors, by name.
        def call(batch)
          figures = @model.public_send(@name, data_of(*batch))
          unless figures.is_a?(Hash)
            Backend.invalid!("#{@name} must return a Hash of figures to log, such as " \
                             "{loss: tracker.result}; got #{figures.class}")
          end
          figures.to_h { |name, figure| [name.to_s, Backend.tensor(figure)] }
        end

        private

        def data_of(x, y, weights)
          return [x, y, weights] if weights

          y ? [x, y] : x
        end
      end
    end
  end
end
