# frozen_string_literal: true

module TensorFlow
  module Keras
    module Callbacks
      # Sets the learning rate before each epoch.
      class LearningRateScheduler < Callback
        # Takes a block or a lambda, which gets the epoch and the present rate, and gives the new
        # rate.
        def initialize(schedule = nil, &block)
          super()
          @schedule = schedule || block
          raise ArgumentError, "LearningRateScheduler needs a block" unless @schedule
        end

        # Sets the rate.
        def on_epoch_begin(epoch, _logs)
          optimizer = model.optimizer
          optimizer.learning_rate = @schedule.call(epoch, optimizer.learning_rate.to_f)
        end
      end
    end
  end
end
