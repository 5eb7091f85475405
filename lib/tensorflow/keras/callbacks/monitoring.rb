# frozen_string_literal: true

module TensorFlow
  module Keras
    module Callbacks
      # Watches one figure for improvement.
      class Monitoring < Callback
        include Configurable
        extend Constructible

        Declaration.write(self) do
          settings monitor: :any
          keyword_settings mode: %w[auto min max]
          ignored :verbose
        end

        def initialize(monitor: "val_loss", mode: "auto", **settings)
          super()
          State.configure(self, {monitor:, mode:, **settings})
        end

        # The name of the figure that it watches.
        def monitor = State.of(self)[:monitor]

        # `"max"` if more is better, `"min"` if less is, or `"auto"` to ask the metric.
        def mode = State.of(self)[:mode]

        # The best value so far, or nil.
        attr_reader :best

        private

        def title = Settings.title(self.class)
        def rising? = (mode == "auto" ? mode_of_metric || guessed_mode : mode) == "max"

        def mode_of_metric
          compilation = State.of(model).compilation if model
          label = monitor.to_s
          label = label.delete_prefix("val_") unless compilation&.metrics&.key?(label)
          label == "loss" ? "min" : compilation&.best_mode(label)
        end

        # Only its user knows what such a figure means, so the guess comes with a warning, once.
        def guessed_mode
          return @guessed_mode if @guessed_mode

          rises = monitor.match?(/acc|auc|precision|recall/i) && !monitor.end_with?("loss")
          warn "#{title} cannot tell whether #{monitor} should rise or fall, and takes " \
               "#{rises ? "more" : "less"} for better; pass mode: :max or mode: :min"
          @guessed_mode = rises ? "max" : "min"
        end

        def better?(value, than, margin = 0)
          rising = rising?
          return false if value.to_f.nan?
          return true if than.nil?

          rising ? value - margin > than : value + margin < than
        end

        # nil in an epoch that was not validated.
        def watched(logs)
          value = logs.fetch(monitor) do
            next if skipped_validation?(logs)

            Backend.invalid!("#{title} monitors #{monitor}, and the logs have #{logs.keys}")
          end
          value.is_a?(Array) ? only_value(value) : value
        end

        def only_value(values)
          return values.first if values.size == 1

          Backend.invalid!("#{title} monitors #{monitor}, which has #{values.size} values; " \
                           "give that metric an average or a single threshold")
        end

        def skipped_validation?(logs)
          return false unless monitor.start_with?("val_") && State.of(model).trainer.validates

          logs.key?(monitor.to_s.delete_prefix("val_"))
        end
      end
      private_constant :Monitoring
    end
  end
end
