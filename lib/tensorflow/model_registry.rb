# frozen_string_literal: true

require_relative "formats/model_file"

module TensorFlow
  # `Tf.models`: the models of one folder, each loaded once in a process. `churn` is the folder `churn`, which may
  # hold numbered versions, or a file such as `churn.tflite`.
  class ModelRegistry
    EXTENSION = /\.(tflite|keras|pb)\z/i
    private_constant :EXTENSION

    class << self
      # The one registry, which `Tf.models` gives.
      attr_reader :instance

      private :new
    end

    attr_reader :folder

    # @api private
    def initialize
      @lock = Concurrency::Lock.new
      @models = {}
    end

    # Forgets what was loaded from another folder.
    def folder=(path)
      @lock.synchronize do
        @folder = path && Files::Paths.full(path).freeze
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

      listing = Files::Paths.children(@folder).select { |entry| model_entry?(entry) }
      # Of `churn` and `churn.tflite`, the first in order wins.
      listing.sort.reverse.to_h { |entry| [entry.sub(EXTENSION, ""), File.join(@folder, entry)] }.sort.to_h
    end

    def model_entry?(entry)
      return false if !entry.valid_encoding? || entry.start_with?(".")

      entry.match?(EXTENSION) || File.directory?(File.join(@folder, entry))
    end

    def load(name, version)
      path = entries[name] or raise NotFoundError, "there is no model #{name.inspect} in #{@folder}; it has #{names}"
      unless version.nil? || version.to_s.match?(/\A\d+\z/)
        raise InvalidArgumentError, "version: must be a whole number, got #{version.inspect}"
      end

      _, real = Formats::ModelFile.identify(File.join(path, *version&.to_s))
      return Tf.load_model(real) if real.b.start_with?(File.join(File.realpath(@folder), "").b)

      raise PermissionDeniedError, "#{path} leads to #{real}, outside the models folder"
    end

    @instance = new
  end
end
