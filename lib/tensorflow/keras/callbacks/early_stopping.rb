# frozen_string_literal: true

require_relative "monitoring"

module TensorFlow
  module Keras
    module Callbacks
      # Ends training after `patience:` epochs without improvement.
      #
      # @example
      #   model = Tf::Keras::Sequential.new([Tf::Keras::Layers::Dense.new(1)]).compile(loss: :mse)
      #   stop = Tf::Keras::Callbacks::EarlyStopping.new(monitor: :loss, min_delta: 99, patience: 2)
      #   model.fit([[1]], [1], epochs: 50, callbacks: [stop], verbose: 0).epoch # => [0, 1, 2]
      class EarlyStopping < Monitoring
        Declaration.write(self) do
          settings min_delta: :any, patience: :any
          keyword_settings baseline: :any, restore_best_weights: :any, start_from_epoch: :any
        end

        def initialize(monitor: "val_loss", min_delta: 0, patience: 0, mode: "auto", baseline: nil,
                       restore_best_weights: false, start_from_epoch: 0, **options)
          super
        end

        # By how much a value must beat the best to count as better.
        def min_delta = State.of(self)[:min_delta]

        # How many epochs without improvement end the training.
        def patience = State.of(self)[:patience]

        # A value that an improvement must also beat to renew the patience, or nil.
        def baseline = State.of(self)[:baseline]

        # Whether the model gets the weights of its best epoch back at the end.
        def restore_best_weights = State.of(self)[:restore_best_weights]

        # The first epoch that it watches.
        def start_from_epoch = State.of(self)[:start_from_epoch]

        # The epoch after which it ended the training, or 0 if that ran to its end.
        attr_reader :stopped_epoch

        # The epoch with the best value.
        attr_reader :best_epoch

        # Forgets any earlier training.
        def on_train_begin(_logs)
          @best = @best_weights = nil
          @waited = @stopped_epoch = @best_epoch = 0
        end

        # Notes an improvement, or ends the training once its patience has run out.
        def on_epoch_end(epoch, logs)
          value = watched(logs)
          return if value.nil? || epoch < start_from_epoch

          @waited += 1
          return improve(epoch, value) if better?(value, @best, min_delta.abs)
          return unless @waited >= patience && epoch.positive?

          @stopped_epoch = epoch
          model.stop_training = true
        end

        # Restores the best weights, if it was asked to.
        def on_train_end(_logs) = @best_weights && model.set_weights(@best_weights)

        private

        def improve(epoch, value)
          @best = value
          @best_epoch = epoch
          @best_weights = model.get_weights if restore_best_weights
          @waited = 0 if better?(value, baseline, min_delta.abs)
        end
      end
    end
  end
end
