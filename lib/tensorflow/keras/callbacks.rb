# frozen_string_literal: true

module TensorFlow
  module Keras
    # What `fit` calls as it goes. Logs are a Hash from names such as "val_loss" to Floats.
    module Callbacks
      # A subclass overrides the events that it wants.
      class Callback
        # The model in training, which `fit` sets.
        attr_accessor :model

        def on_train_begin(_logs) = nil
        def on_train_end(_logs) = nil
        def on_epoch_begin(_epoch, _logs) = nil
        def on_epoch_end(_epoch, _logs) = nil
        def on_train_batch_begin(batch, logs) = on_batch_begin(batch, logs)
        def on_train_batch_end(batch, logs) = on_batch_end(batch, logs)
        def on_batch_begin(_batch, _logs) = nil
        def on_batch_end(_batch, _logs) = nil

        # @api private
        def watches_batches?
          %i[on_train_batch_begin on_train_batch_end on_batch_begin on_batch_end]
            .any? { |event| method(event).owner != Callback }
        end
      end

      # What `fit` returns.
      class History < Callback
        # Each figure's value in each epoch, and the numbers of those epochs.
        attr_reader :history, :epoch

        def initialize
          super
          @history = TensorFlow::Model::Outputs.new
          @epoch = []
        end

        def on_epoch_end(epoch, logs)
          @epoch << epoch
          logs.each { |name, value| (@history[name.to_s] ||= []) << value }
        end

        def [](name) = @history[name]
        def inspect = "#<#{self.class} #{@history}>"
      end

      # Events as lambdas: `LambdaCallback.new(on_epoch_end: ->(epoch, logs) { })`.
      class LambdaCallback < Callback
        def initialize(**handlers)
          super()
          handlers.each do |event, handler|
            known = event.start_with?("on_") && respond_to?(event)
            raise InvalidArgumentError, "there is no event #{event}" unless known

            define_singleton_method(event) { |*arguments| handler.call(*arguments) }
          end
        end
      end

      # Sets the rate before each epoch, from a block that takes the epoch and the present rate.
      class LearningRateScheduler < Callback
        def initialize(schedule = nil, &block)
          super()
          @schedule = schedule || block || raise(ArgumentError, "LearningRateScheduler needs a block")
        end

        def on_epoch_begin(epoch, _logs)
          model.optimizer.learning_rate = @schedule.call(epoch, model.optimizer.learning_rate.to_f)
        end
      end

      require_relative "callbacks/monitors"
      require_relative "callbacks/tensor_board"
    end
  end
end
