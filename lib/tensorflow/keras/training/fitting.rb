# frozen_string_literal: true

require_relative "progress"

module TensorFlow
  module Keras
    # One call of `fit`: its epochs, batches and callbacks.
    class Fitting
      def initialize(model, batches, shuffler, callbacks, verbose)
        @model = model
        @batches = batches
        @shuffler = shuffler
        @history = Callbacks::History.new
        @callbacks = [*callbacks, @history].each do |callback|
          raise InvalidArgumentError, "#{callback.inspect} is no Callback" unless callback.is_a?(Callbacks::Callback)

          callback.model = model
        end
        # Reading the metrics takes longer than a small step.
        @watchers = @callbacks.select(&:watches_batches?)
        @progress = Progress.new(verbose, batches.size)
      end

      def run(epochs, validate, validation_freq)
        @model.stop_training = false
        tell(:on_train_begin, {})
        epochs.each do |epoch|
          @logs = run_epoch(epoch, epochs.end, (validate if ((epoch + 1) % validation_freq).zero?))
          break if @model.stop_training
        end
        tell(:on_train_end, @logs || {})
        @history
      end

      private

      def tell(event, *arguments, to: @callbacks) = to.each { |callback| callback.public_send(event, *arguments) }
      def logs = @model.trainer.logs

      def run_epoch(epoch, total, validate)
        tell(:on_epoch_begin, epoch, {})
        @progress.start("Epoch #{epoch + 1}/#{total}")
        train
        results = logs
        validate&.call&.each { |name, value| results["val_#{name}"] = value }
        @progress.finish(results)
        tell(:on_epoch_end, epoch, results)
        results
      end

      def train
        @model.reset_metrics
        step = index = nil
        @batches.each(@shuffler) do |batch|
          index = index ? index + 1 : 0
          tell(:on_train_batch_begin, index, {}, to: @watchers)
          (step ||= @model.trainer.train_step).call(batch)
          tell(:on_train_batch_end, index, logs, to: @watchers) if @watchers.any?
          @progress.advance { logs }
          break if @model.stop_training
        end
        return if index

        raise InvalidArgumentError, "the dataset gave no batches; one that can be read only once needs a block or cache"
      end
    end
    private_constant :Fitting
  end
end
