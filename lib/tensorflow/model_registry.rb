# frozen_string_literal: true

require_relative "formats/model_file"

module TensorFlow
  # The models of one folder, each loaded once in a process. {TensorFlow.models} gives the registry.
  # The name `churn` stands for the folder `churn`, which may hold numbered versions, or for a file
  # such as `churn.tflite`. A folder with a config.json and no such file is loaded by
  # {Pretrained.load}.
  #
  # @example
  #   Tf.models.folder = "models"
  #   Tf.models.names.include?("churn") # => true
  #   Tf.models[:churn].equal?(Tf.models["churn"]) # => true
  class ModelRegistry
    EXTENSION = /\.(tflite|keras|pb)\z/i
    private_constant :EXTENSION

    class << self
      # The one registry, which {TensorFlow.models} gives.
      attr_reader :instance

      private :new
    end

    # The absolute path of the folder, or `nil` until it is set.
    attr_reader :folder
    # The `optimize:` that models are loaded with: see {#optimize=}.
    attr_reader :optimize

    # @api private
    def initialize
      @lock = Concurrency::Lock.new
      @optimize = false
      @models = {}
    end

    # Sets the folder, and forgets every model that was loaded.
    def folder=(path)
      @lock.synchronize do
        @folder = path && Files::Paths.full(path).freeze
        @models = {}
      end
    end

    # Sets `optimize:` of {TensorFlow.load_model}, and forgets every model that was loaded. It takes
    # `true`, `false` or `:int8` for all models, or a Hash of those by name.
    #
    # @example
    #   Tf.models.optimize = {churn: true, search: :int8}
    #   Tf.models.optimize # => {"churn" => true, "search" => :int8}
    #   Tf.models.optimize = false
    def optimize=(setting)
      check = Serving::Loader.method(:optimization)
      by_name = setting.transform_keys(&:to_s).transform_values(&check) if setting.is_a?(Hash)
      checked = by_name&.freeze || check.call(setting)
      @lock.synchronize do
        @models = {} unless checked == @optimize
        @optimize = checked
      end
    end

    # The names of the models that are in the folder now, sorted. None is loaded for this.
    def names = paths_by_name.keys

    # The {Model} of that name, which is loaded at first use. It is loaded again if it has been
    # closed, or if a forked child finds that its files have changed.
    def [](name)
      name = name.to_s
      # Another thread may load it while this one waits for the lock.
      loaded(name) || @lock.synchronize { loaded(name) || reload(name) }
    end

    # Loads the newest version, or the one given, and only then swaps it in. If loading fails, the
    # old model stays. Predictions that are running end on the old model, which the garbage
    # collector frees.
    def reload(name, version: nil)
      @lock.synchronize { @models[name.to_s] = load(name.to_s, version) }
    end

    # Shows the folder, and which models are loaded.
    def inspect = "#<#{self.class} #{@folder.inspect} loaded=#{@models.keys}>"

    private

    def loaded(name)
      model = @models[name]
      model if model && !model.needs_reload?
    end

    # A name may come from a request, so it is looked up here and never joined to the path.
    def paths_by_name
      check_folder
      entries = Files::Paths.children(@folder).select { |entry| model_entry?(entry) }.sort
      # Of `churn` and `churn.tflite`, the first wins.
      paths = entries.each_with_object({}) do |entry, found|
        found[entry.sub(EXTENSION, "")] ||= File.join(@folder, entry)
      end
      paths.sort.to_h
    end

    def check_folder
      unless @folder
        raise FailedPreconditionError,
              "set Tf.models.folder, or config.tensorflow.models_path in Rails"
      end
      return if File.directory?(@folder)

      raise NotFoundError, "the models folder #{@folder} does not exist"
    end

    def model_entry?(entry)
      return false if !entry.valid_encoding? || entry.start_with?(".")

      entry.match?(EXTENSION) || File.directory?(File.join(@folder, entry))
    end

    def load(name, version)
      path = paths_by_name.fetch(name) do
        raise NotFoundError, "there is no model #{name.inspect} in #{@folder}; it has #{names}"
      end
      versioned = version_path(path, version)
      pretrained = Formats::ModelFile.pretrained_in(versioned)
      real_path = pretrained || Formats::ModelFile.identify(versioned).last
      unless inside_folder?(real_path)
        raise PermissionDeniedError, "#{path} leads to #{real_path}, outside the models folder"
      end

      optimize = @optimize.is_a?(Hash) ? @optimize[name] : @optimize
      pretrained ? Tf::Pretrained.load(real_path, optimize:) : Tf.load_model(real_path, optimize:)
    end

    def version_path(path, version)
      return path if version.nil?
      return File.join(path, version.to_s) if version.to_s.match?(/\A\d+\z/)

      raise InvalidArgumentError, "version: must be a whole number, got #{version.inspect}"
    end

    def inside_folder?(real_path) = real_path.b.start_with?(File.join(File.realpath(@folder), "").b)

    @instance = new
  end
end
