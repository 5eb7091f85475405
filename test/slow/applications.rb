# frozen_string_literal: true

require "test_helper"
require_relative "../support/model_outline"

# The models of keras.applications, with random weights from Python. `rake test:applications` sets PYTHON.
class ApplicationsAgainstPythonTest < Minitest::Test
  Keras = Tf::Keras
  # Both are shares of the largest output.
  TOLERANCE = 2e-4
  LEAST_DIFFERENCE_BETWEEN_IMAGES = 100 * TOLERANCE
  # Of the models that are made here, one stands for its family.
  SAVED_AGAIN = /\A(model|imagenet|weights\.(MobileNet|ResNet50))/

  def setup = @folder = Dir.mktmpdir
  def teardown = FileUtils.rm_rf(@folder)

  def test_they_agree_with_python_in_both_directions
    python("write", ENV.fetch("ONLY", ""))
    records = Dir.glob("*.json", base: @folder).to_h { [_1.delete_suffix(".json"), JSON.load_file("#{@folder}/#{_1}")] }
    refute_empty records
    seconds = records.to_h { |name, record| [name, check(name, record)] }

    JSON.parse(python("read").lines.last).each do |name, answer|
      assert_same_outputs records[name], answer["outputs"], "#{name}, saved again"
      puts "#{name} loads in #{seconds[name].round(2)} s of CPU time, and in #{answer["seconds"].round(2)} s in Python"
    end
  end

  private

  def python(task, *arguments)
    env = {"TF_CPP_MIN_LOG_LEVEL" => "3", "TF_ENABLE_ONEDNN_OPTS" => "0"}
    command = [ENV.fetch("PYTHON"), "-B", "#{ROOT}/test/oracle/applications.py", task, @folder, *arguments]
    output, errors, status = run_command(*command, env:, deadline: 1800)
    assert_predicate status, :success?, errors.lines.last(25).join
    output
  end

  def cpu_time = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)

  # Gives the time that loading took.
  def check(name, record)
    start = cpu_time
    model = load_case(name)
    seconds = cpu_time - start
    assert_same_outputs record, model.predict(record["images"]), name
    assert_equal record["outline"], ModelOutline.of(model), name if record["outline"]
    assert_same_gradients record, model, name if record["gradient_norms"]
    model.save("#{@folder}/#{name}.again.keras") if name.match?(SAVED_AGAIN)
    seconds
  end

  def load_case(name)
    kind, member = name.split(".")
    return Keras.load_model("#{@folder}/#{name}.keras") if kind == "model"

    options = {classes: 10, classifier_activation: nil}
    options = {include_top: false, pooling: :avg, imagenet_scaling: true} if kind == "imagenet"
    weights = "#{@folder}/#{name}#{".weights" unless kind == "legacy"}.h5"
    Keras::Applications.const_get(member).new(weights:, input_shape: [35, 40, 3], **options)
  end

  def assert_same_outputs(record, outputs, label)
    expected = Tf.constant(record["outputs"])
    share = ->(difference) { (difference.abs.max / expected.abs.max).value }

    assert_operator share.call(expected[0] - expected[1]), :>, LEAST_DIFFERENCE_BETWEEN_IMAGES, label
    assert_operator share.call(expected - outputs), :<, TOLERANCE, label
  end

  # No gradient is zero, so the outputs depend on every weight. A ReLU whose input rounds to the other side of zero
  # changes a gradient far more than an output.
  def assert_same_gradients(record, model, label)
    tape = Tf::GradientTape.new
    loss = tape.record { Tf.square(model.call(record["images"])).sum }
    norms = tape.gradient(loss, model.trainable_weights).map { Tf.norm(_1).value }

    assert_equal record["gradient_norms"].size, norms.size, label
    record["gradient_norms"].zip(norms) do |expected, norm|
      assert_predicate expected, :positive?, label
      assert_in_epsilon expected, norm, 0.02, label
    end
  end
end
