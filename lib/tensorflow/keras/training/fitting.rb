# frozen_string_literal: true

require_relative "progress"

module TensorFlow
  module Keras
    module Training
      # One call of `fit`: its data, its epochs and its callbacks.
      class Fitting
        BATCH_EVENTS = %i[
          on_train_batch_begin on_train_batch_end on_batch_begin on_batch_end
        ].freeze

        def initialize(model, initial_epoch:, epochs:)
          @model = model
          @state = State.of(model)
          first = Feeder.whole_number(initial_epoch, "initial_epoch", 0)
          @epochs = first...Feeder.whole_number(epochs, "epochs", 0)
        end

        def train_on(x, y, sample_weight:, class_weight:, batch_size:, shuffle:)
          @feeder = @state.ensure_trainer.feeder(class_weight, "training")
          @batches = @feeder.batches(x, y, sample_weight, batch_size)
          @shuffler = @state.shuffler if shuffle
        end

        # With the data, or else with this fraction of the training samples.
        def validate_on(data, fraction, batch_size, steps)
          @batches, @held_out = @feeder.split(@batches, fraction) unless data
          @validation_data = data
          @validation_batch_size = batch_size
          @validation_steps = steps
          prepare_validation unless awaits_classes?
        end

        def limit(steps_per_epoch) = @batches = Feeder.per_epoch(@batches, steps_per_epoch)

        # Gives the History.
        def run(callbacks, verbose, validation_freq)
          history = Callbacks::History.new
          attach([*callbacks, history])
          @validation_freq = Feeder.whole_number(validation_freq, "validation_freq")
          size = @batches.size
          @progress = Progress.new(verbose, size)
          @epoch_steps = size || 0 # Where a dataset does not know its size, the first epoch tells.
          run_epochs
          history
        ensure
          @batches.close
        end

        private

        # A callback may compile the model anew.
        def trainer = @state.trainer

        def validates? = @validation_data || @held_out ? true : false

        # Training data that is read as it goes names the classes only with its first batch, and
        # validation labels that are names cannot be numbered before that.
        def awaits_classes?
          return false if @state.classes || @batches.is_a?(Batches::InMemory)
          return true if @batches.is_a?(RecordBatches)

          @validation_data.is_a?(Array) && Labels.text?(@validation_data[1])
        end

        def prepare_validation
          return if @validation || !validates?

          batches = @held_out || given_validation
          @validation = Feeder.first(batches, @validation_steps, "validation_steps")
        end

        def given_validation
          feeder = trainer.feeder(nil, "validation")
          feeder.validation_batches(@validation_data, @validation_batch_size, @feeder.label)
        end

        def attach(callbacks)
          @callbacks = callbacks.each do |callback|
            unless callback.is_a?(Callbacks::Callback)
              raise InvalidArgumentError, "#{callback.inspect} is no Callback"
            end

            callback.model = @model
          end
          # Reading the metrics takes longer than a small step, so it is done only for these.
          @batch_watchers = callbacks.select do |callback|
            BATCH_EVENTS.any? { |event| callback.method(event).owner != Callbacks::Callback }
          end
        end

        def tell(event, *arguments, to: @callbacks)
          to.each { |callback| callback.public_send(event, *arguments) }
        end

        def run_epochs
          trainer.validates = validates?
          @model.stop_training = false
          tell(:on_train_begin, {})
          logs = {}
          @epochs.each do |epoch|
            logs = run_epoch(epoch)
            break if @model.stop_training
          end
          tell(:on_train_end, logs)
        end

        def run_epoch(epoch)
          number = epoch + 1
          tell(:on_epoch_begin, epoch, {})
          @progress.start("Epoch #{number}/#{@epochs.end}")
          logs = train(trainer, @epochs.end - number)
          if @validation && (number % @validation_freq).zero?
            trainer.measure(@validation).each { |name, value| logs["val_#{name}"] = value }
          end
          @progress.finish(logs)
          tell(:on_epoch_end, epoch, logs)
          logs
        end

        # Gives the epoch's logs.
        def train(trainer, epochs_left)
          board = trainer.scoreboard
          board.pass do |pass|
            step = nil
            each_batch(-> { board.logs(pass) }) do |batch|
              prepare_validation
              step ||= trainer.train_step(batch, @epoch_steps, @epoch_steps * epochs_left)
              board.step(pass) { step.call(batch) }
            end
            board.logs(pass)
          end
        end

        # `logs` gives the figures so far.
        def each_batch(logs)
          count = 0
          @batches.each(@shuffler) do |batch|
            tell(:on_train_batch_begin, count, {}, to: @batch_watchers)
            yield batch
            tell(:on_train_batch_end, count, logs.call, to: @batch_watchers) if @batch_watchers.any?
            count += 1
            @progress.advance(&logs)
            break if @model.stop_training
          end
          @epoch_steps = count
          Batches.refuse_empty_pass if count.zero?
        end
      end
    end
  end
end
