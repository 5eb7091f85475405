# frozen_string_literal: true

require_relative "monitoring"

module TensorFlow
  module Keras
    module Callbacks
      # Lowers the learning rate after `patience:` epochs without improvement.
      class ReduceLROnPlateau < Monitoring
        Declaration.write(self) do
          settings factor: :any, patience: :any
          keyword_settings min_delta: :any, min_lr: :any
          fixed cooldown: 0
        end

        def initialize(monitor: "val_loss", factor: 0.1, patience: 10, mode: "auto",
                       min_delta: 1e-4, min_lr: 0.0, **options)
          super
        end

        # What it multiplies the rate by.
        def factor = State.of(self)[:factor]

        # How many epochs without improvement lower the rate.
        def patience = State.of(self)[:patience]

        # By how much a value must beat the best to count as better.
        def min_delta = State.of(self)[:min_delta]

        # The lowest rate that it sets.
        def min_lr = State.of(self)[:min_lr]

        # Forgets any earlier training.
        def on_train_begin(_logs)
          @best = nil
          @waited = 0
        end

        # Notes an improvement, or lowers the rate once its patience has run out.
        def on_epoch_end(_epoch, logs)
          value = watched(logs)
          return unless value

          if better?(value, @best, min_delta)
            @best = value
            @waited = 0
          else
            @waited += 1
            lower_rate if @waited >= patience
          end
        end

        private

        def lower_rate
          @waited = 0
          optimizer = model.optimizer
          rate = optimizer.learning_rate.to_f
          optimizer.learning_rate = [rate * factor, min_lr].max if rate > min_lr
        end
      end
    end
  end
end
