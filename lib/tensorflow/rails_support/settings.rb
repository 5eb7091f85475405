# frozen_string_literal: true

module TensorFlow
  module RailsSupport
    # `config.tensorflow`. `preload` is true for every model of the folder, or a list of names.
    Settings = Struct.new(:threads, :models_path, :preload, :optimize) do
      # Applies the settings now, and each later one as it is made.
      def activate(root)
        @root = root
        apply_threads
        apply_models_path
        apply_optimize
      end

      def names_to_preload
        return [] unless preload

        preload == true ? Tf.models.names : [*preload]
      end

      # A Struct's own writers do not go through `[]=`.
      %i[threads models_path optimize].each do |name|
        remove_method(:"#{name}=")
        define_method(:"#{name}=") { |value| self[name] = value }
      end

      def []=(name, value)
        super
        return unless @root

        apply_threads if name.to_s == "threads"
        apply_models_path if name.to_s == "models_path"
        apply_optimize if name.to_s == "optimize"
      end

      private

      def apply_threads
        Tf.configure(threads:) if threads && threads != Dispatch::Runtime.threads
      end

      def apply_optimize
        Tf.models.optimize = optimize unless optimize.nil?
      end

      def apply_models_path
        folder = File.expand_path(models_path, @root)
        Tf.models.folder = folder unless Tf.models.folder == folder
      end
    end
  end
end
