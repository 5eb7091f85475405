# frozen_string_literal: true

require_relative "../dispatch/announcement"
require_relative "architectures"
require_relative "labels"
require_relative "network"
require_relative "runner"
require_relative "saved_folder"

module TensorFlow
  module Pretrained
    # A subclass of Model provides:
    #
    # - `preprocess(inputs)`, public: what `keras` takes, for one input or an Array of them.
    # - `prepare(checkpoint)`, private: reads what preprocessing needs, before the network is built.
    # - `outputs_for(inputs)`, private: the network's output for a non-empty Array, as one tensor in
    #   that order. It calls `run(batch)` for each batch, within `with_progress`.
    # - `build(architecture)`, private, only if it has more to pass to the architecture.
    #
    # An architecture is a class in Architectures, listed in Catalog::TYPES. It provides:
    #
    # - `new(config, wiring)`, which refuses settings that it does not implement.
    # - `build(classes)`: a Functional model with one output, which is logits, or features if
    #   `classes` is nil. It links each weight under the name that a classifier's file has for it.
    # - `PREFIX`, such as "bert": what starts the names outside the head. A file may lack it.
    # - `LAST_LAYER`, such as "classifier": the layer that a new head never takes from the file.
    # - `HEAD`: the layers that a new head takes from the file only if they are there.
    # - `classifier_name`: the classifier's class in Python, for `architectures` of config.json.

    # A pretrained network with its preprocessing, from {Pretrained.load}. Any number of threads may
    # share it, and it works in a forked child.
    class Model
      QUIET_SECONDS = 1
      private_constant :QUIET_SECONDS

      # The names of its classes in the order of the logits, or nil if it is no classifier.
      attr_reader :labels

      # @api private
      def initialize(checkpoint, architecture, optimize:, labels:)
        @folder = checkpoint.folder
        @config = checkpoint.config
        @files = checkpoint.small_files.except(Checkpoint::INDEX)
        @labels = labels || (Labels.read(@config) if Catalog.classifier?(@config))
        @new_head = !labels.nil?
        prepare(checkpoint)
        @network = Network.new(architecture, checkpoint, new_head: new_head?) do |wiring|
          wire(architecture, wiring)
        end
        Tracking::State.of(@network.keras).class_order = @labels
        @runner = Runner.new(@network.keras, optimize, checkpoint.digest, (samples if optimize))
      end

      # The network as a plain Keras model, which takes what `preprocess` gives. A classifier's
      # gives logits. Predictions and {#save} follow its training.
      #
      # @example
      #   model = Tf::Pretrained.load("pretrained/encoder", labels: %w[spam ham])
      #   loss = Tf::Keras::Losses::SparseCategoricalCrossentropy.new(from_logits: true)
      #   model.keras.compile(optimizer: :adam, loss:)
      #   model.keras.fit(model.preprocess(["Win!", "Lunch?"]), %w[spam ham], verbose: 0)
      #   model.keras.classes # => ["spam", "ham"]
      def keras
        return @network.keras unless optimized?

        raise UnimplementedError, "an optimized model only predicts; load it without optimize: " \
                                  "to train or export it"
      end

      # The classes of one input as `[{label:, score:}, ...]`, best first, or for an Array of inputs
      # an Array of those. `top:` keeps only so many.
      #
      # @example
      #   model = Tf::Pretrained.load("pretrained/sentiment")
      #   model.classify("A good film").first.keys    # => [:label, :score]
      #   model.classify(%w[good bad], top: 1).size   # => 2
      def classify(input, top: nil)
        require_head("classify")
        check_top(top)
        inputs = input.is_a?(Array) ? input : [input]
        return [] if inputs.empty?

        answers = predicting("classify") { outputs_for(inputs) }.value.map do |logits|
          scores = Labels.scores(logits, @config)
          Labels.best_first(scores, top).map { {label: @labels[_1], score: scores[_1]} }
        end
        input.is_a?(Array) ? answers : answers.first
      end

      # Writes the model with its present weights, and returns the folder's full path.
      # {Pretrained.load} reads it, and so does Python's transformers. A model that is already there
      # is replaced in one step.
      #
      # @example
      #   folder = Tf::Pretrained.load("pretrained/encoder", labels: %w[spam ham]).save("spam")
      #   Tf::Pretrained.load(folder).labels # => ["spam", "ham"]
      def save(folder)
        precision = @config.slice("dtype", "torch_dtype").transform_values { "float32" }
        config = "#{JSON.pretty_generate(@config.merge(precision), allow_nan: true)}\n"
        files = @files.merge(Checkpoint::CONFIG => config)
        SavedFolder.new(folder).write(files, @network.tensors(head: !@labels.nil?))
      end

      # Whether it runs on LiteRT, through `optimize:`. If that was asked in vain, {#inspect} says
      # why.
      def optimized? = @runner.optimized?

      # Shows its type, its folder, its classes and what became of `optimize:`.
      def inspect
        classes = @labels && (@labels.size > 5 ? "#{@labels.size} labels" : "labels=#{@labels}")
        "#<#{[self.class, @config["model_type"], @folder, *classes, *@runner.remark].join(" ")}>"
      end

      # For {ModelRegistry}. It never reads its files again.
      #
      # @api private
      def needs_reload? = false

      private

      # The content of config.json.
      attr_reader :config

      def new_head? = @new_head

      def wire(architecture, wiring)
        builder = architecture.new(@config, wiring)
        if new_head?
          @config = Labels.write(@config, @labels, builder.classifier_name)
          @files = @files.except(*Checkpoint::EMBEDDING_FILES)
        end
        build(builder)
      end

      def build(architecture) = architecture.build(@labels&.size)

      # Batches to check a conversion on, or nil if random numbers will do.
      def samples = nil

      # Runs the work of a public method. Under Rails, that sends the notification.
      def predicting(method_name, &)
        Dispatch::Announcement.around(self, @folder, method_name) { Dispatch::Scope.eagerly(&) }
      end

      # The network's output for one batch, as `preprocess` gives it.
      def run(batch) = @runner.call(batch)

      # Yields a lambda, to be called with the size of each finished batch. Work that has taken
      # long gets a bar, if standard error is a terminal.
      def with_progress(total, unit)
        return yield ->(_count) {} unless total > 1 && $stderr.tty?

        bar = Keras.const_get(:Training)::Progress.new(1, total, $stderr, unit:).tap(&:start)
        due = now + QUIET_SECONDS
        done = 0
        shown = false
        result = yield lambda { |count|
          done += count
          bar.advance(done) if shown ||= now > due
        }
        bar.finish if shown
        result
      end

      def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

      def require_head(action)
        return if @labels

        raise FailedPreconditionError, "#{@folder} has no head to #{action} with; load a model " \
                                       "that has one, or give labels: and train it"
      end

      def check_top(top)
        return if top.nil? || (top.is_a?(Integer) && top.positive?)

        raise InvalidArgumentError, "top: must be a positive Integer or nil, got #{top.inspect}"
      end
    end
  end
end
