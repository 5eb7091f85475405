# frozen_string_literal: true

module TensorFlow
  module Keras
    module Callbacks
      # Watches one figure for improvement.
      class Monitoring < Callback
        include Configurable

        settings monitor: "val_loss"
        keyword_settings mode: "auto"
        ignored :verbose

        # The best value so far.
        attr_reader :best

        def initialize(*arguments, **options)
          super()
          configure(arguments, options)
        end

        private

        def setting(name, value) = name == :mode ? choice(name, value, "auto", "min", "max") : value

        def rising? = (mode == "auto" ? mode_of_metric : mode) == "max"

        def mode_of_metric
          label = monitor.to_s
          label = label.delete_prefix("val_") unless metric?(label)
          found = label == "loss" ? "min" : (model.trainer.compilation.best_mode(label) if metric?(label))
          found || mode_by_name
        end

        # Only its user knows what such a figure means, so the guess is said aloud, once.
        def mode_by_name
          return @mode_by_name if @mode_by_name

          rises = monitor.match?(/acc|auc|precision|recall/i) && !monitor.end_with?("loss")
          warn "#{title} cannot tell whether #{monitor} should rise or fall, and takes " \
               "#{rises ? "more" : "less"} for better; pass mode: :max or mode: :min"
          @mode_by_name = rises ? "max" : "min"
        end

        def metric?(label) = model&.trainer&.compiled? && model.trainer.compilation.metrics.key?(label)

        def better?(value, than, margin = 0)
          rising = rising?
          return false if value.to_f.nan?
          return true if than.nil?

          rising ? value - margin > than : value + margin < than
        end

        # nil in an epoch that was not validated.
        def watched(logs)
          logs.fetch(monitor) do
            next if skipped_validation?(logs)

            raise InvalidArgumentError, "#{title} monitors #{monitor}, and the logs have #{logs.keys}"
          end
        end

        def skipped_validation?(logs)
          monitor.start_with?("val_") && model.trainer.validates && logs.key?(monitor.to_s.delete_prefix("val_"))
        end
      end

      # Ends training after `patience:` epochs without improvement.
      class EarlyStopping < Monitoring
        settings min_delta: 0, patience: 0
        keyword_settings baseline: nil, restore_best_weights: false, start_from_epoch: 0

        # Both count from 0, and `stopped_epoch` stays 0 if training ran to its end.
        attr_reader :stopped_epoch, :best_epoch

        def on_train_begin(_logs)
          @best = @best_weights = nil
          @waited = @stopped_epoch = @best_epoch = 0
        end

        def on_epoch_end(epoch, logs)
          value = watched(logs)
          return if value.nil? || epoch < start_from_epoch

          @waited += 1
          return improve(epoch, value) if better?(value, @best, min_delta.abs)
          return unless @waited >= patience && epoch.positive?

          @stopped_epoch = epoch
          model.stop_training = true
        end

        def on_train_end(_logs) = @best_weights && model.set_weights(@best_weights)

        private

        def improve(epoch, value)
          @best = value
          @best_epoch = epoch
          @best_weights = model.get_weights if restore_best_weights
          @waited = 0 if better?(value, baseline, min_delta.abs)
        end
      end

      # Saves after each epoch. The path may hold figures, as in `"model-{epoch:02d}-{val_loss:.2f}.keras"`.
      class ModelCheckpoint < Monitoring
        keyword_settings save_best_only: false, save_weights_only: false, initial_value_threshold: nil
        fixed save_freq: "epoch"

        def initialize(filepath, **options)
          super(**options)
          @filepath = File.path(filepath)
          @best = initial_value_threshold
          ending = save_weights_only ? ".weights.h5" : ".keras"
          refuse(:filepath, filepath, "a path that ends in #{ending}") unless @filepath.downcase.end_with?(ending)
        end

        def on_epoch_end(epoch, logs)
          if save_best_only
            value = watched(logs)
            return unless value && better?(value, @best)

            @best = value
          end
          model.public_send(save_weights_only ? :save_weights : :save, path_for({"epoch" => epoch + 1, **logs}))
        end

        private

        def path_for(figures)
          @filepath.gsub(/\{(\w+)(?::(\d{0,2}(?:\.\d{1,2})?[def]))?\}/) do |field|
            name, form = Regexp.last_match.captures
            figures.key?(name) ? format("%#{form || "s"}", figures[name]) : field
          end
        end
      end

      # Multiplies the learning rate by `factor:` after `patience:` epochs without improvement.
      class ReduceLROnPlateau < Monitoring
        settings factor: 0.1, patience: 10
        keyword_settings min_delta: 1e-4, min_lr: 0.0
        fixed cooldown: 0

        def on_train_begin(_logs)
          @best = nil
          @waited = 0
        end

        def on_epoch_end(_epoch, logs)
          value = watched(logs) or return
          if better?(value, @best, min_delta)
            @best = value
            @waited = 0
          else
            @waited += 1
          end
          return if @waited < [patience, 1].max

          @waited = 0
          model.optimizer.learning_rate = [model.optimizer.learning_rate.to_f * factor, min_lr].max
        end
      end

      private_constant :Monitoring
    end
  end
end
