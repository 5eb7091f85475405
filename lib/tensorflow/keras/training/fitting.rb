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
        size = batches.size
        @progress = Progress.new(verbose, size)
        # Where a dataset does not know its size, the first epoch tells.
        @epoch_steps = size || 0
      end

      def run(epochs, held_out, validation_freq)
        @model.stop_training = false
        tell(:on_train_begin, {})
        epochs.each do |epoch|
          @logs = run_epoch(epoch, epochs.end, (held_out if ((epoch + 1) % validation_freq).zero?))
          break if @model.stop_training
        end
        tell(:on_train_end, @logs || {})
        @history
      ensure
        @batches.close
      end

      private

      def tell(event, *arguments, to: @callbacks) = to.each { |callback| callback.public_send(event, *arguments) }

      def run_epoch(epoch, total, held_out)
        tell(:on_epoch_begin, epoch, {})
        @progress.start("Epoch #{epoch + 1}/#{total}")
        results = train(@model.trainer, total - epoch - 1)
        @model.trainer.measure(held_out).each { |name, value| results["val_#{name}"] = value } if held_out
        @progress.finish(results)
        tell(:on_epoch_end, epoch, results)
        results
      end

      # Gives the epoch's logs.
      def train(trainer, epochs_left)
        board = trainer.scoreboard
        board.pass do |pass|
          step = nil
          each_batch(-> { board.logs(pass) }) do |batch|
            step ||= trainer.train_step(batch, @epoch_steps, @epoch_steps * epochs_left)
            board.turn(pass) { step.call(batch) }
          end
          board.logs(pass)
        end
      end

      def each_batch(logs)
        count = 0
        @batches.each(@shuffler) do |batch|
          tell(:on_train_batch_begin, count, {}, to: @watchers)
          yield batch
          tell(:on_train_batch_end, count, logs.call, to: @watchers) if @watchers.any?
          count += 1
          @progress.advance(&logs)
          break if @model.stop_training
        end
        @epoch_steps = count
        return if count.positive?

        raise InvalidArgumentError, "the dataset gave no batches; one that can be read only once needs a block or cache"
      end
    end
    private_constant :Fitting
  end
end
