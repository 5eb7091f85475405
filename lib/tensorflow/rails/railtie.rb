# frozen_string_literal: true

module TensorFlow
  # `config.tensorflow`.
  class Railtie < ::Rails::Railtie
    # `preload` is true for every model of the folder, or a list of names.
    Settings = Struct.new(:threads, :models_path, :preload)
    private_constant :Settings

    config.tensorflow = Settings.new(nil, "ml_models", false)

    # Early, for initializers that use TensorFlow, and again for those that change the settings.
    {before: :load_config_initializers, after: :load_config_initializers}.each do |order, step|
      initializer("tensorflow.configure_#{order}", order => step) { |app| apply(app) }
    end

    config.after_initialize do |app|
      preload = app.config.tensorflow.preload
      (preload == true ? Tf.models.names : [*(preload || nil)]).each { |name| Tf.models[name] }
    end

    private

    def apply(app)
      threads, models_path, = *app.config.tensorflow
      Tf.configure(threads:) if threads && threads != Runtime.threads
      folder = File.expand_path(models_path, app.root)
      Tf.models.folder = folder unless Tf.models.folder == folder
    end
  end
end
