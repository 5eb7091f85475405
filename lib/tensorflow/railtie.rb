# frozen_string_literal: true

require_relative "rails_support/settings"

module TensorFlow
  # Adds `config.tensorflow` to a Rails app. It exists only where Rails is loaded.
  #
  # - `threads`: as for {TensorFlow.configure}
  # - `models_path`: the folder of {TensorFlow.models} within the app, by default `ml_models`
  # - `preload`: the names of the models to load at boot, or `true` for all
  # - `optimize`: as for {ModelRegistry#optimize=}
  class Railtie < ::Rails::Railtie
    config.tensorflow = RailsSupport::Settings.new(nil, "ml_models", false)

    # There must be no `after:` here. Rails would pull that step forward, ahead of the gems that
    # come after this one.
    initializer("tensorflow.configure", before: :load_config_initializers) do |app|
      app.config.tensorflow.activate(app.root)
    end

    config.after_initialize do |app|
      app.config.tensorflow.names_to_preload.each { |name| Tf.models[name] }
    end
  end
end
