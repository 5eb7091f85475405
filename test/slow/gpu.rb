# frozen_string_literal: true

require "test_helper"
require "timeout"
require_relative "../support/lite_recording"

# Lite models on a GPU, against the CPU. `rake test:gpu` finds a Vulkan driver.
class GpuTest < Minitest::Test
  FOLDER = "#{ROOT}/test/fixtures/gpu".freeze
  MOBILENET = "#{ENV.fetch("MODELS", "#{ROOT}/../shared/models")}/mobilenet_v2".freeze

  def setup = @random = Random.new(1)
  def on_cpu(name) = Tf.load_model("#{FOLDER}/#{name}.tflite")
  def on_gpu(name, **options) = Tf.load_model("#{FOLDER}/#{name}.tflite", device: :gpu, **options)
  def floats(*shape) = Tf.reshape(Tf.constant(Array.new(shape.inject(:*)) { @random.rand - 0.5 }), shape)

  def test_mobilenet_finds_the_same_class
    skip "#{MOBILENET} is absent" unless File.exist?(MOBILENET)
    image = Tf::Tensor.from_binary(File.binread("#{MOBILENET}/input0.bin"), dtype: :float, shape: [1, 224, 224, 3])
    path = "#{MOBILENET}/saved_model"
    want = Tf.load_model(path).predict(image).values.first.value.first
    {float: 1e-4, half: 0.05}.each do |precision, tolerance|
      got = Tf.load_model(path, optimize: true, device: :gpu, precision:).predict(image).values.first.value.first

      assert_equal want.index(want.max), got.index(got.max), precision
      assert_close want, got, tolerance
    end
  end

  def test_an_optimized_model_runs_its_converted_signatures_and_refuses_the_others
    rows = [Tf::TensorSpec.new([nil, 2], :float)]
    signatures = {serving_default: Tf.function(input_signature: rows) { |x| x * 3 },
                  rare: Tf.function(input_signature: rows) { |x| Tf::Math.digamma(x) }}
    model = Dir.mktmpdir do |folder|
      Tf.load_model(Tf::SavedModel.save(Tf::Module.new, folder, signatures:), optimize: true, device: :gpu)
    end

    assert_equal [[3.0, 6.0]], model.predict([[1, 2]])[:output_0].value
    assert_refused(/rare cannot run on the GPU/, Tf::UnimplementedError) { model.predict([[1, 2]], signature: :rare) }
    assert_refused(/no strings/, Tf::UnimplementedError) { load_fixture("words", optimize: true, device: :gpu) }
  end

  def test_an_add_in_half_precision_matches_the_cpu
    inputs = {a: floats(33, 17), b: floats(33, 17)}
    want = on_cpu("add").predict(inputs)[:sum]
    half = on_gpu("add", precision: :half).predict(inputs)[:sum]

    assert_equal want, on_gpu("add").predict(inputs)[:sum]
    assert_equal :float, half.dtype
    assert_close want, half, 1e-3
    # The CPU would not round so.
    refute_equal want, half
  end

  def test_more_shapes_than_it_keeps_compilations_for
    cpu = on_cpu("network")
    gpu = on_gpu("network")
    ((1..6).to_a * 2).each do |rows|
      images = floats(rows, rows + 2, 5, 1)

      assert_close cpu.predict(images)[:y], gpu.predict(images)[:y]
    end
  end

  def test_each_recorded_model_matches_python_or_is_refused
    ran = LiteRecording.in("#{ROOT}/test/fixtures/lite").select do |recording|
      recording.each_result(device: :gpu) do |label, want, got|
        want.zip(got) { |wanted, output| assert_close wanted, output, 1e-4, label }
      end
    rescue Tf::UnimplementedError => e
      assert_match(/cannot run on the GPU/, e.message)
      false
    end

    assert_empty %w[add concat reshape softmax split transpose] - ran.map(&:name)
  end

  def test_what_the_gpu_cannot_run_is_refused_at_load
    {"detector" => /none of its ops/, "fused_lstm" => /keeps state/, "where" => /only during a run/}.each do |name, why|
      path = "#{ROOT}/test/fixtures/lite/#{name}.tflite"

      assert_refused(why, Tf::UnimplementedError) { Tf.load_model(path, device: :gpu) }
      assert_refused(why, Tf::UnimplementedError) { Tf::Lite::Interpreter.new(path, device: :gpu) }
    end
  end

  def test_each_signature_stands_alone
    model = on_gpu("signatures")

    assert_equal [[2, 4]] * 3, model.predict([[1, 2]] * 3)[:y].value
    assert_equal [[3, 6]] * 3, model.predict([[1, 2]] * 3, signature: :triple)[:y].value
    assert_refused(/only during a run/, Tf::UnimplementedError) { model.predict([1], signature: :positives) }
  end

  def test_refused_shapes_leave_it_usable
    add = on_gpu("add")

    assert_raises(Tf::InvalidArgumentError) { add.predict(a: floats(2, 3), b: floats(4, 5)) }
    assert_raises(Tf::InvalidArgumentError) { on_gpu("network").predict(floats(1, 2, 2, 1)) }
    assert_equal [[3]], add.predict(a: [[1]], b: [[2]])[:sum].value
  end

  # 144 MB, which is past the software driver's limit. WebGPU then skips the work, and says so only in its log.
  def test_a_large_tensor_is_right_or_refused
    sum = on_gpu("add").predict(a: [[1]] * 6000, b: [[2] * 6000])[:sum]

    assert_equal [3, 3], [Tf.reduce_min(sum).value, Tf.reduce_max(sum).value]
  rescue Tf::InternalError => e
    assert_match(/the GPU failed.*size/, e.message)
  end

  def test_threads_share_models
    models = [on_gpu("add"), on_gpu("add", precision: :half)]
    sums = Array.new(6) do |thread|
      Thread.new do
        Array.new(30) { |index| models[index % 2].predict(a: [[index]] * (thread + 1), b: [[thread]])[:sum].value }
      end
    end

    sums.each_with_index { |sum, thread| assert_equal (0...30).map { [[_1 + thread]] * (thread + 1) }, sum.value }
  end

  def test_a_timeout_stops_a_loop_and_a_wait_for_the_gpu
    looping = on_gpu("loop")
    add = on_gpu("add")
    endless = Thread.new { looping.predict([Float::INFINITY]) }
    Thread.pass until endless.stop?

    assert_raises(Timeout::Error) { Timeout.timeout(0.1) { add.predict(a: [[1]], b: [[2]]) } }
    endless.kill.join

    assert_raises(Timeout::Error) { Timeout.timeout(0.1) { looping.predict([Float::INFINITY]) } }
    assert_equal [30], looping.predict([5])[:y].value
  end
end

# The same in fresh processes, which fork and exit.
class GpuProcessTest < Minitest::Test
  FOLDER = GpuTest::FOLDER
  # It hides the one warning that a software driver gets.
  LOAD_ADD = <<~RUBY.freeze
    $VERBOSE = nil
    path = "#{FOLDER}/add.tflite"
    add = ->(model, x = 1) { model.predict(a: [[x]], b: [[2]])[:sum].value.flatten.first }
  RUBY

  def test_closing_collecting_and_exiting_beside_a_busy_thread
    assert_equal [3] * 20, in_child(<<~RUBY)
      #{LOAD_ADD}
      busy = Tf.load_model(path, device: :gpu)
      Thread.new { loop { add.(busy) } }
      Array.new(20) do |index|
        model = Tf.load_model(path, device: :gpu)
        add.(model).tap { index.odd? ? model.close : GC.start }
      end
    RUBY
  end

  def test_a_child_of_a_gpu_user_has_only_the_cpu
    results = in_child(<<~RUBY)
      #{LOAD_ADD}
      model = Tf.load_model(path, device: :gpu)
      Array.new(20) do
        add.(model)
        forked do
          attempts = [-> { add.(model) }, -> { Tf.load_model(path, device: :gpu) }]
          errors = attempts.map { |attempt| attempt.call rescue $!.class.name }
          # New threads take the stacks of the driver's, for which its exit handler would then wait.
          Array.new(8) { Thread.new { sleep 0.01 } }.each(&:join)
          [*errors, add.(Tf.load_model(path)), model.close, GC.start]
        end
      end.uniq
    RUBY

    assert_equal [[*["TensorFlow::FailedPreconditionError"] * 2, 3, nil, nil]], results
  end

  def test_children_that_fork_first_each_get_the_gpu
    assert_equal [3, 3], in_child(<<~RUBY)
      #{LOAD_ADD}
      add.(Tf.load_model(path))
      Array.new(2) { forked { add.(Tf.load_model(path, device: :gpu)) } }
    RUBY
  end

  def test_it_prints_nothing_but_a_warning_of_a_software_driver
    output, errors, = run_ruby(<<~RUBY)
      require "tensorflow"
      2.times { Tf.load_model("#{FOLDER}/add.tflite", device: :gpu).predict(a: [[1]], b: [[2]]) }
      print Tf.const_get(:Serving)::LiteGpu.problem.inspect
    RUBY

    assert_equal "nil", output
    assert_match(/\A(tensorflow: the GPU is a software driver.*\n)?\z/, errors)
  end

  def test_memory_stays_flat_under_changing_shapes
    work = "model.predict(a: [[1]] * (index % 9 + 1), b: [[2]])"
    assert_flat_memory(work, 600, setup: "#{LOAD_ADD}model = Tf.load_model(path, device: :gpu)")
  end
end
