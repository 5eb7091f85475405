# frozen_string_literal: true

require "test_helper"
require_relative "../support/custom_classes"
require_relative "../support/exported_models"

# Python reads what this gem writes. `rake test:python` sets PYTHON.
class PythonReadsTest < Minitest::Test
  Keras = Tf::Keras
  Layers = Keras::Layers
  FIXTURES = "#{ROOT}/test/fixtures/keras".freeze
  # Their one argument is a list of tensors.
  MERGES = %w[Add Average Concatenate Maximum Minimum Multiply Subtract].freeze

  def setup = @folder = Dir.mktmpdir
  def teardown = FileUtils.rm_rf(@folder)

  def test_keras_files_and_exports_predict_the_same
    cases = {**single_layers, "mixed" => mixed, "twins" => twins, "stack" => stack}
    cases.each do |name, (model, inputs)|
      model.save("#{@folder}/#{name}.keras")
      model.export("#{@folder}/#{name}")
      input_names = Tf.const_get(:Tracking)::State.of(model).input_specs.map(&:name)
      File.write("#{@folder}/#{name}.json", input_names.zip(inputs).to_h.to_json)
    end
    answers = python("models")

    cases.each { |name, (model, inputs)| assert_same_answers(model, inputs, answers.fetch(name), name) }
    puts "#{cases.size} models agree"
  end

  def test_exports_serve_save_again_and_fine_tune
    cases = ExportedModels.all.each do |name, (model, x)|
      Tf::SavedModel.save(model, "#{@folder}/#{name}")
      input = ExportedModels::Structure.map(x) { {tensor: _1.value} }
      named = ExportedModels.named_inputs(model, x).transform_values(&:value)
      File.write("#{@folder}/#{name}.json", {input:, named:}.to_json)
    end
    answers = python("models", script: "read_exports.py")

    cases.each { |name, (model, x)| assert_same_uses(model, x, answers.fetch(name.name), name) }
  end

  def test_exports_with_tables_composites_and_odd_names
    %i[lookups composites odd_names].each { Tf::SavedModel.save(ExportedModels.send(_1), "#{@folder}/#{_1}") }
    answers = python("functions", script: "read_exports.py")

    assert_equal [{"id" => [1, 2000], "price" => [19, -2]}] * 5, answers["lookups"]
    assert_equal [{"ragged" => [[2, 4], [6]], "sparse" => [[0, 0, 6]]}] * 5, answers["composites"]
    assert_equal [{"a" => 2, "n" => 4, "same" => 1, "z" => 1}] * 3, answers["odd_names"]
  end

  def test_registered_classes_predict_and_train_the_same
    models = CustomClasses.trained_models.each { |name, model| model.save("#{@folder}/#{name}.keras") }
    answers = python(script: "record_custom_objects.py")

    models.each do |name, model|
      assert_close answers.fetch(name)["before"], model.call(CustomClasses::X)
      model.train_on_batch(CustomClasses::X, CustomClasses::Y)

      assert_close answers.fetch(name)["after"], model.call(CustomClasses::X)
    end
  end

  def test_tensorboard_reads_the_curves
    model, (x,) = stack
    history = model.fit(x, [0, 1], epochs: 2, verbose: 0, callbacks: [Keras::Callbacks::TensorBoard.new(@folder)])

    assert_close history[:loss], python("curves").fetch("epoch_loss")
  end

  def test_a_checkpoint_restores_there_and_comes_back
    checkpoint = Tf::Train::Checkpoint.new(net: {weights: [weight = Tf::Variable.new([1.0, 2.0])]})
    2.times { checkpoint.write("#{@folder}/x") }
    checkpoint.save("#{@folder}/run")

    assert_equal [[1, 2]] * 2, python("checkpoint")
    assert_equal [3, 6], checkpoint.restore(@folder) && weight.value
  end

  private

  def python(task = nil, script: "read_back.py")
    env = {"TF_CPP_MIN_LOG_LEVEL" => "3", "TF_ENABLE_ONEDNN_OPTS" => "0"}
    script = "#{ROOT}/test/oracle/#{script}"
    output, errors, status = run_command(ENV.fetch("PYTHON"), script, *task, @folder, env:, deadline: 600)
    assert_predicate status, :success?, errors.lines.last(25).join
    JSON.parse(output.lines.last)
  end

  def assert_same_answers(model, inputs, answers, name)
    expected = [model.predict(inputs.one? ? inputs.first : inputs)].flatten
    answers.slice("keras", "export").each do |format, outputs|
      expected.zip(outputs) { |want, got| assert_close want, got, 1e-5, "#{name} as #{format}" }
    end
    state = model.optimizer&.variables || []
    assert_equal state.map { _1.cast(:double).sum.value.round(4) }, answers["optimizer"]
  end

  def assert_same_uses(model, x, answers, name)
    expected = ExportedModels.named_outputs(model.call(x))
    calls = answers["calls"].map do |found|
      next found if found.is_a?(Hash)

      expected.keys.zip(expected.one? ? [found] : found).to_h
    end
    (calls + answers["signatures"]).product(expected.to_a) do |found, (key, value)|
      assert_close value, found.fetch(key), 1e-5, name
    end
    gradients = ExportedModels.gradients(model.trainable_variables) { model.call(x) }
    gradients.zip(answers["gradients"]) { |want, got| assert_close want, got, 1e-4, "#{name}'s gradient" }

    assert_equal [gradients.size, true], answers.values_at("trainable", "learns"), name
  end

  def single_layers
    File.foreach("#{FIXTURES}/layers.jsonl").with_index.to_h do |line, index|
      record = JSON.parse(line)
      layer = Layers.get(record["subject"])
      merges = MERGES.include?(record["subject"]["class_name"])
      values = (merges ? record["arguments"].first : record["arguments"]).map { Tf.constant(_1) }
      inputs = values.map { Keras::Input(_1.shape.drop(1)) }
      outputs = merges ? layer.call(inputs) : layer.call(*inputs)
      layer.set_weights(record["weights"])
      ["#{layer.name}_#{index}", [Keras::Model.new(inputs, outputs), values]]
    end
  end

  def mixed = [Keras.load_model("#{FIXTURES}/mixed.keras"), JSON.load_file("#{FIXTURES}/mixed.json")["x"]]

  # Layers of one class and one shape, which only their order tells apart, around a nested model.
  def twins
    dense = -> { Layers::Dense.new(2, activation: :tanh) }
    a, b, inner = Array.new(3) { Keras::Input([2]) }
    nested = Keras::Model.new(inner, dense.call.call(inner))
    short = dense.call.call(b)
    long = 3.times.reduce(a) { |x, _| dense.call.call(x) }
    outputs = [dense.call.call(short - nested.call(long)), nested.call(short)]
    [Keras::Model.new([a, b], outputs), [[[1, 2]], [[3, -1]]]]
  end

  def stack
    model = Keras::Sequential.new([Layers::Dense.new(3), Layers::Dropout.new(0.1), Layers::Dense.new(2, :softmax)])
    rate = Keras::Optimizers::Schedules::CosineDecay.new(0.1, 9)
    optimizer = Keras::Optimizers::RMSprop.new(rate, momentum: 0.5, centered: true)
    model.compile(optimizer:, loss: :sparse_categorical_crossentropy, metrics: [:accuracy])
    [model.tap { _1.fit([[1, 2], [3, 4]], [0, 1], verbose: 0) }, [[[1, 2], [3, 4]]]]
  end
end
