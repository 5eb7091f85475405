# frozen_string_literal: true

require "singleton"
require_relative "model_file"

module TensorFlow
  # `Tf.models`: the models of one folder, each loaded once in a process. `churn` is the folder `churn`, which may
  # hold numbered versions, or a file such as `churn.tflite`.
  class ModelRegistry
    include Singleton

    EXTENSION = /\.(tflite|keras|pb)\z/i
    private_constant :EXTENSION

    attr_reader :folder

    # @api private
    def initialize
      @lock = Mutex.new
      @models = {}
    end

    # Forgets what was loaded from another folder.
    def folder=(path)
      @lock.synchronize do
        @folder = path && File.expand_path(path).freeze
        @models = {}
      end
    end

    def names = entries.keys

    def [](name)
      name = name.to_s
      usable(name) || @lock.synchronize { usable(name) || (@models[name] = load(name, nil)) }
    end

    # Loads the newest version, or the one given, and only then swaps it in. Predictions that are running end on
    # the old model, which the garbage collector frees; if loading fails, the old one stays.
    def reload(name, version: nil) = @lock.synchronize { @models[name.to_s] = load(name.to_s, version) }

    def inspect = "#<#{self.class} #{@folder.inspect} loaded=#{@models.keys}>"

    private

    def usable(name) = @models[name]&.then { |model| model unless model.closed? || model.stranded? }

    # A name is looked up in the listing, and never joined to the path.
    def entries
      raise FailedPreconditionError, "set Tf.models.folder, or config.tensorflow.models_path in Rails" unless @folder
      raise NotFoundError, "the models folder #{@folder} does not exist" unless File.directory?(@folder)

      Dir.children(@folder, encoding: Encoding::UTF_8).select(&:valid_encoding?).sort.reverse.filter_map do |entry|
        path = File.join(@folder, entry)
        [entry.sub(EXTENSION, ""), path] if !entry.start_with?(".") && (File.directory?(path) || entry.match?(EXTENSION))
      end.to_h.sort.to_h
    end

    def load(name, version)
      path = entries.fetch(name) { raise NotFoundError, "there is no model #{name.inspect} in #{@folder}; it has #{names}" }
      unless version.nil? || version.to_s.match?(/\A\d+\z/)
        raise InvalidArgumentError, "version: must be a whole number, got #{version.inspect}"
      end

      _, real = ModelFile.identify(File.join(path, *version&.to_s))
      return Tf.load_model(real) if real.b.start_with?(File.join(File.realpath(@folder), "").b)

      raise PermissionDeniedError, "#{path} leads to #{real}, outside the models folder"
    end
  end
end
