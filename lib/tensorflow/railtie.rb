# frozen_string_literal: true

require_relative "rails_support/settings"

module TensorFlow
  # `config.tensorflow`.
  class Railtie < ::Rails::Railtie
    config.tensorflow = RailsSupport::Settings.new(nil, "ml_models", false)

    # There must be no `after:` here. Rails would pull that step forward, ahead of the gems that come after this one.
    initializer("tensorflow.configure", before: :load_config_initializers) do |app|
      app.config.tensorflow.activate(app.root)
    end

    config.after_initialize do |app|
      preload = app.config.tensorflow.preload
      (preload == true ? Tf.models.names : [*(preload || nil)]).each { |name| Tf.models[name] }
    end
  end
end
