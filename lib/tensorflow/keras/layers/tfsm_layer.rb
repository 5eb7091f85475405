# frozen_string_literal: true

require_relative "../safe_mode"
require_relative "../saved_model_state"

module TensorFlow
  module Keras
    module Layers
      # A function of a TensorFlow 2 SavedModel as a layer. Its weights are the variables that the
      # function uses. They are frozen unless `trainable:` is true.
      #
      # **Opening a SavedModel runs its code**, so use only those that you trust.
      #
      # @example
      #   base = Tf::Keras::Layers::TFSMLayer.new("models/scaler", call_endpoint: "__call__")
      #   base.call([[1, 2]]) # => [[2.0, 6.0]]
      class TFSMLayer < Layer
        Declaration.write(self) do
          state_class SavedModelState
          settings filepath: ->(path, _checks) { File.path(path) },
                   call_endpoint: ->(name, _checks) { name.to_s },
                   call_training_endpoint: ->(name, _checks) { name&.to_s }
          by_position :filepath, :call_endpoint, :call_training_endpoint, :trainable, :name
        end

        # Makes a layer from what `get_config` gave, here or in Python. That opens the SavedModel
        # which the config names, so it raises unless `safe_mode:` is false, here or in the
        # `Keras.load_model` that is running.
        def self.from_config(config, safe_mode: nil)
          SafeMode.with(safe_mode) do
            SafeMode.refuse_saved_model(config["filepath"] || config[:filepath])
            super(config)
          end
        end

        # An endpoint is a function of the model's root object, or else one of its signatures.
        def initialize(filepath, call_endpoint: "serve", call_training_endpoint: nil,
                       trainable: false, **options)
          super(filepath:, call_endpoint:, call_training_endpoint:, trainable:, **options)
          state = State.of(self)
          state.construction.run(state) { state.open }
        end

        # The path of the SavedModel, as it was given.
        def filepath = State.of(self)[:filepath]

        # The name of the endpoint that it calls.
        def call_endpoint = State.of(self)[:call_endpoint]

        # The name of the endpoint that it calls in training instead, or nil.
        def call_training_endpoint = State.of(self)[:call_training_endpoint]

        # Gives what the endpoint does, which also gets the other keywords. A signature takes a Hash
        # where it has several inputs, and gives one with String keys.
        def call(inputs, training: false, **options) = State.of(self).run(inputs, options, training)
      end
    end
  end
end
