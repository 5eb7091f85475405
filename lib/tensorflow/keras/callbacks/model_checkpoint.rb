# frozen_string_literal: true

require_relative "monitoring"

module TensorFlow
  module Keras
    module Callbacks
      # Saves the model after each epoch.
      class ModelCheckpoint < Monitoring
        # A figure's name in braces, with an optional format.
        FIELD = /\{(\w+)(?::(\d{0,2}(?:\.\d{1,2})?[def]))?\}/
        private_constant :FIELD

        Declaration.write(self) do
          keyword_settings save_best_only: :any, save_weights_only: :any,
                           initial_value_threshold: :any
          fixed save_freq: "epoch"
        end

        # The path may hold figures, as in `"model-{epoch:02d}-{val_loss:.2f}.keras"`, where epochs
        # count from 1.
        def initialize(filepath, monitor: "val_loss", mode: "auto", save_best_only: false,
                       save_weights_only: false, initial_value_threshold: nil, **options)
          super(monitor:, mode:, save_best_only:, save_weights_only:, initial_value_threshold:,
                **options)
          @filepath = File.path(filepath)
          @best = initial_value_threshold
          ending = save_weights_only ? ".weights.h5" : ".keras"
          return if @filepath.downcase.end_with?(ending)

          Checks.new(self.class, :filepath).refuse(filepath, "a path that ends in #{ending}")
        end

        # Whether it saves only when the watched figure is the best so far.
        def save_best_only = State.of(self)[:save_best_only]

        # Whether it writes a .weights.h5 file, and not a .keras file.
        def save_weights_only = State.of(self)[:save_weights_only]

        # The value that the first save must beat, or nil.
        def initial_value_threshold = State.of(self)[:initial_value_threshold]

        # Saves, if it should.
        def on_epoch_end(epoch, logs)
          if save_best_only
            value = watched(logs)
            return unless value && better?(value, @best)

            @best = value
          end
          path = path_for({"epoch" => epoch + 1, **logs})
          save_weights_only ? model.save_weights(path) : model.save(path)
        end

        private

        def path_for(figures)
          @filepath.gsub(FIELD) do |field|
            name, form = Regexp.last_match.captures
            figures.key?(name) ? format("%#{form || "s"}", figures[name]) : field
          end
        end
      end
    end
  end
end
