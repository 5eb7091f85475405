# frozen_string_literal: true

module Chaos
  # What a round does to the gem, and what must be true afterwards however much of it was cut short.
  class Workload
    MODELS = File.expand_path("../fixtures/models", __dir__)
    X = [[0.5, -1.0], [1.0, 2.0], [-2.0, 0.25], [0.0, 1.5]].freeze
    Y = [1.0, 0.0, -1.0, 0.5].freeze
    MOST_STEPS = 60

    class << self
      def unbuilt = Tf::Keras::Sequential.new([dense(3, activation: :tanh), dense(1)])
      def built = unbuilt.build([nil, 2])
      def compiled(model) = model.compile(optimizer: Tf::Keras::Optimizers::SGD.new(0.05, momentum: 0.5), loss: :mse)
      def weights_of(model) = model.get_weights.flat_map { |weight| weight.value.flatten }

      # Checkpoints of the first and the last weights, and the weights after each step in between.
      def prepare(folder)
        Tf::Random.set_seed(1)
        model = built
        Tf::Train::Checkpoint.new(model:).write("#{folder}/first")
        expected = {prediction: model.predict(X).value, loss: compiled(model).evaluate(X, Y, verbose: 0)}
        expected[:steps] = Array.new(MOST_STEPS) { weights_of(model).tap { model.train_on_batch(X, Y) } }
        last = built.tap { |copy| copy.set_weights(model.get_weights) }
        Tf::Train::Checkpoint.new(model: last).write("#{folder}/last")
        File.binwrite("#{folder}/expected", Marshal.dump(expected.merge(last: weights_of(last))))
      end

      private

      def dense(...) = Tf::Keras::Layers::Dense.new(...)
    end

    def initialize(folder, scratch)
      @folder = folder
      @scratch = scratch
      @expected = Marshal.load(File.binread("#{folder}/expected")) # rubocop:disable Security/MarshalLoad
      @wrong = []
    end

    def first_uses
      [-> { expect "softmax", [0.5, 0.5], Tf::NN.softmax([1.0, 1.0]).value },
       -> { expect "function", 6, Tf.function { |x| Tf::Math.reduce_sum(x) }.call(Tf.constant([2, 4])).value },
       -> { expect "dataset", [0, 2], Tf::Data::Dataset.range(2).map { |x| x * 2 }.each.map(&:value) },
       -> { expect "draw", [3], Tf::Random.normal([3]).shape },
       -> { expect "layer", [4, 1], Workload.unbuilt.call(X).shape },
       -> { expect "Lite", [[10.0]], predict("pair.tflite", z: [[1] * 4], a: [[0]])[:sum].value },
       -> { expect "SavedModel", [0], predict("words", ["ruby"])[:ids].value }]
    end

    def make_models
      @served = restore(Workload.unbuilt, "first")
      @switched = restore(Workload.built, "first")
      @trained = Workload.compiled(restore(Workload.built, "first"))
      @measured = Workload.compiled(restore(Workload.unbuilt, "first"))
      @manager = Tf::Train::CheckpointManager.new(Tf::Train::Checkpoint.new(model: @trained), @scratch, max_to_keep: 2)
    end

    def jobs
      [method(:serve), method(:measure), method(:switch),
       -> { @trained.fit(X, Y, epochs: 4, shuffle: false, verbose: 0) },
       -> { @trained.save("#{@scratch}/model.keras") },
       -> { @trained.export("#{@scratch}/export") },
       -> { @manager.save }]
    end

    def wrong_results
      (first_uses + jobs.first(3)).each(&:call)
      @trained.train_on_batch(X, Y)
      expect "trained weights", @expected[:steps][@trained.optimizer.iterations.to_i], Workload.weights_of(@trained)
      check_saves
      @wrong
    end

    private

    def restore(model, name) = model.tap { Tf::Train::Checkpoint.new(model:).restore("#{@folder}/#{name}") }
    def predict(fixture, inputs) = Tf.load_model("#{MODELS}/#{fixture}").predict(inputs)
    def serve = expect("prediction", @expected[:prediction], @served.predict(X).value)
    def measure = expect("loss", @expected[:loss], @measured.evaluate(X, Y, verbose: 0))

    def switch
      %w[last first].each do |name|
        weights = Workload.weights_of(@switched)
        @wrong << "mixed weights: #{weights}" unless [@expected[:steps].first, @expected[:last]].include?(weights)
        restore(@switched, name)
      end
    end

    # Whatever was left is whole, from between two steps, and saving works again.
    def check_saves
      check_saved_files
      jobs.last(3).each(&:call)
      expect "saves", 3, check_saved_files
    end

    # Returns how many kinds of save there are.
    def check_saved_files
      models = @manager.checkpoints.map do |prefix|
        Workload.compiled(Workload.built).tap { |model| Tf::Train::Checkpoint.new(model:).restore(prefix) }
      end
      keras, export = %w[model.keras export].map { |name| File.exist?("#{@scratch}/#{name}") && "#{@scratch}/#{name}" }
      [*models, *(Tf::Keras.load_model(keras) if keras)].each do |model|
        expect "saved weights", @expected[:steps][model.optimizer.iterations.to_i], Workload.weights_of(model)
      end
      expect "export", [4, 1], Tf.load_model(export).predict(X).values.first.shape if export
      [models.any?, keras, export].count(&:itself)
    end

    def expect(what, wanted, got)
      pairs = [wanted, got].map { |side| [side].flatten }
      same = pairs.map(&:size).uniq.one? && pairs.transpose.all? { |one, other| (one - other).abs < 1e-5 }
      @wrong << "#{what}: wanted #{wanted}, got #{got}" unless same
    end
  end
end
