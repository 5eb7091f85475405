# frozen_string_literal: true

module TensorFlow
  module Keras
    # What `fit` calls as it goes. Logs are a Hash from names such as "val_loss" to Floats.
    module Callbacks
      # A subclass overrides the events that it wants. Epochs and batches count from 0.
      class Callback
        # The model in training, which `fit` sets.
        attr_accessor :model

        # Runs before the first epoch.
        def on_train_begin(_logs) = nil

        # Runs after the last epoch, with its logs.
        def on_train_end(_logs) = nil

        # Runs before each epoch.
        def on_epoch_begin(_epoch, _logs) = nil

        # Runs after each epoch and its validation.
        def on_epoch_end(_epoch, _logs) = nil

        # Runs before each training step.
        def on_train_batch_begin(batch, logs) = on_batch_begin(batch, logs)

        # Runs after each training step, with the epoch's figures so far.
        def on_train_batch_end(batch, logs) = on_batch_end(batch, logs)

        # A shorter name under which to override `on_train_batch_begin`.
        def on_batch_begin(_batch, _logs) = nil

        # A shorter name under which to override `on_train_batch_end`.
        def on_batch_end(_batch, _logs) = nil
      end

      Catalog.require_folder("callbacks")
    end
  end
end
