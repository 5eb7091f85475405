# frozen_string_literal: true

module TensorFlow
  module Keras
    module Callbacks
      # Ends training at the first step whose loss is NaN or infinite. Without it, `fit` goes on.
      class TerminateOnNaN < Callback
        include Configurable
        extend Constructible

        Declaration.write(self) { settings raise_error: :flag }

        def initialize(raise_error: false, **options)
          super()
          State.configure(self, {raise_error:, **options})
        end

        # Whether it raises AbortedError, so that no other callback sees the epoch end and saves the
        # spoilt weights. Otherwise it warns, and `fit` returns after closing the epoch.
        def raise_error = State.of(self)[:raise_error]

        # Looks at the loss.
        def on_batch_end(batch, logs)
          loss = logs["loss"]
          return if loss.nil? || loss.finite?

          message = "The loss is #{loss} at batch #{batch}, so training ends"
          raise AbortedError, message if raise_error

          warn message
          model.stop_training = true
        end
      end
    end
  end
end
