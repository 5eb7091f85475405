# frozen_string_literal: true

require "test_helper"
require "tensorflow/library/search"

# A copy of the gem that has LiteRT, and cannot find TensorFlow.
class ServingOnlyTest < Minitest::Test
  LITERT = Tf.const_get(:Library)::Search.lite_file
  HOME = File.realpath(Dir.mktmpdir)
  STORED = "#{HOME}/vendor/#{Tf.const_get(:Library)::Package.folder_name(:lite)}".freeze
  FileUtils.cp_r(["#{ROOT}/lib", "#{ROOT}/exe"], HOME)
  FileUtils.mkdir_p(STORED)
  FileUtils.ln_s(LITERT, STORED) if LITERT
  Minitest.after_run { FileUtils.rm_rf(HOME) }
  ENVIRONMENT = {"TENSORFLOW_DIR" => nil, "LD_LIBRARY_PATH" => nil}.freeze
  # More elements than the gem's own kernels take.
  LARGE = 140_000

  def test_a_prediction_and_all_that_reads_it
    results = serve(<<~RUBY)
      require "yaml"
      Tf.configure(threads: 2)
      model = Tf.load_model("pair.tflite")
      outputs = model.predict(z: [[1, 1, 1, 1], [1, 0, 0, 0]], a: [[0], [5]])
      sum = outputs[:sum]
      [sum.to_a, sum.value, sum.shape, sum.dtype, sum.inspect, sum.to_binary.unpack("e*"), sum.to_json,
       Marshal.load(Marshal.dump(outputs)) == outputs, YAML.unsafe_load(sum.to_yaml) == sum,
       sum[1].to_f, sum.argmax(axis: 0).value, model.inspect.include?("serving_default"),
       forked { model.predict(z: [[1] * 4], a: [[1]])[:sum] }.value]
    RUBY

    assert_equal [[[10], [6]], [[10], [6]], [2, 1], "float", "#<TensorFlow::Tensor shape=[2, 1] dtype=:float",
                  [10, 6], "[[10.0],[6.0]]", true, true, 6, [0], true, [[11]]],
                 results.tap { _1[4] = _1[4][/.*float/] }
  end

  def test_large_inputs_as_bytes_zeros_and_lists_of_tensors
    assert_equal [[LARGE, 1], [10], [0], [2, LARGE], true], serve(<<~RUBY)
      model = Tf.load_model("pair.tflite")
      ones = Tf::Tensor.from_binary([1].pack("e") * #{LARGE * 4}, dtype: :float, shape: [#{LARGE}, 4])
      zeros = model.inputs.transform_values { _1.zeros(batch: #{LARGE}) }
      sum = model.predict(z: ones, a: zeros["a"])[:sum]
      row = Tf.constant([*0...#{LARGE}], dtype: :float)
      stacked = Tf::TensorSpec.new([nil, #{LARGE}]).convert([row, row.value.reverse])
      [sum.shape, sum.value.flatten.uniq, model.predict(zeros)[:sum].to_binary.bytes.uniq,
       stacked.shape, stacked.value == [row.value, row.value.reverse] && Marshal.load(Marshal.dump(sum)) == sum]
    RUBY
  end

  def test_bad_input_is_refused_as_in_a_full_install
    assert_equal ["TensorFlow::InvalidArgumentError"], serve(<<~RUBY)
      model = Tf.load_model("int8.tflite")
      uneven = [4, 3].map { Tf.zeros([_1], dtype: :int8) }
      [[], [[1]], [[300] * 4], "text", uneven].map { |input| model.predict(input) rescue $!.class.name }.uniq
    RUBY
  end

  def test_a_batch_goes_row_by_row
    rows = Array.new(50) { |row| [row, -row, 2 * row, 3] }
    model = load_fixture("int8.tflite")

    assert_equal [rows.flat_map { model.predict([_1])[:y].value }, true], serve(<<~RUBY)
      bytes = Tf.const_get(:Dispatch)::PlainBytes
      images = Tf.constant([[*0...#{LARGE}], [*1..#{LARGE}]])
      [Tf.load_model("int8.tflite").predict(#{rows})[:y].value, bytes.concat(bytes.rows(images)) == images]
    RUBY
  end

  def test_an_interpreter_quantizes_an_input_of_any_size
    reals = [-5, -0.25, 1e-40, 0.5]
    lite = Tf::Lite::Interpreter.new("#{MODELS}/int8.tflite")
    lite.input_tensors[0].write([reals], quantize: true)
    real_output = lite.invoke.output_tensors[0].read(dequantize: true).value
    expected = [[[0] * 4], LARGE * 4, [[-128, -33, -1, 63]] * 3, real_output, "NaN cannot be quantized"]

    assert_equal expected, serve(<<~RUBY)
      lite = Tf::Lite::Interpreter.new("int8.tflite").resize_input(0, [#{LARGE}, 4])
      input = lite.input_tensors[0]
      unwritten = input.read.value.uniq
      rows = [#{reals}] * #{LARGE}
      forms = [rows, Tf.constant(rows), Tf.constant(rows, dtype: :half)]
      levels = forms.flat_map { input.write(_1, quantize: true).read.value.uniq }
      output = lite.invoke.output_tensors[0].read(dequantize: true).value.uniq
      refusal = input.write(Tf.constant(rows[1..] + [[Float::NAN] * 4]), quantize: true) rescue $!.message
      [unwritten, input.num_bytes, levels, output, refusal[/NaN.*/]]
    RUBY
  end

  def test_changing_the_dtype_of_a_large_array
    assert_equal [true, "300 at [1][0] does not fit uint8"], serve(<<~RUBY)
      bytes = Tf.const_get(:Dispatch)::PlainBytes
      rows = [[7] * #{LARGE}, [300] * #{LARGE}]
      [bytes.convert(Tf.constant(rows), :float) == Tf.constant(rows, dtype: :float),
       (bytes.convert(Tf.constant(rows), :uint8) rescue $!.message)]
    RUBY
  end

  def test_what_needs_tensorflow_names_the_command_and_leaves_the_process_usable
    messages, answer = serve(<<~RUBY)
      calls = [-> { Tf.exp(0.0) }, -> { Tf.devices }, -> { Tf.library_version }, -> { Tf.constant(1).device },
               -> { Tf.load_model("churn") }, -> { Tf.load_model("frozen.pb") },
               -> { Tf.load_model("#{ROOT}/test/fixtures/stored/version1.keras").predict([[1]]) },
               -> { Tf.function { _1 + 1 }.call(Tf.constant(1)) }, -> { Tf::Data::Dataset.range(3).to_a },
               -> { Tf::Image.decode_jpeg("") }, -> { Tf::Variable.new([1.0]) }, -> { Tf::RawOps.exp(x: 0.0) },
               -> { Tf.zeros([#{LARGE}]) + 1 }]
      messages = calls.map do |call|
        "no error from \#{call.inspect}: \#{call.call.inspect}"
      rescue Tf::LibraryError => e
        e.message[/This call needs.*/]
      end
      [messages.uniq, Tf.load_model("int8.tflite").predict([[1, 2, 3, 4]])[:y].value]
    RUBY

    assert_equal ["This call needs TensorFlow, and this install has only LiteRT. `tensorflow-ruby install` adds it."],
                 messages
    assert_equal [[3]], answer
  end

  def test_rails_preloads_and_caches
    needs "rails"
    Dir.mktmpdir do |root|
      FileUtils.mkdir("#{root}/ml_models")
      FileUtils.cp("#{MODELS}/int8.tflite", "#{root}/ml_models")

      assert_equal '{"y":[[3],[3]]}', serve(<<~RUBY, before: 'require "rails"', chdir: root)
        App = Class.new(Rails::Application) { config.eager_load = false }
        App.config.tensorflow.threads = 2
        App.config.tensorflow.preload = true
        App.initialize!
        Rails.cache.write("key", Tf.models[:int8].predict([[1, 2, 3, 4]] * 2))
        Rails.cache.read("key").to_json
      RUBY
    end
  end

  def test_inspect_prints_a_call_that_runs
    output, errors, status = command("inspect", "pair.tflite")

    assert_predicate status, :success?, errors
    assert_equal [[0]], serve("#{output[/^model = .*/m].chomp}[:sum].value")
  end

  def test_doctor_finds_it_healthy
    output, _, status = command("doctor")

    assert_match(/serving-only install.*^LiteRT works\.$/m, output)
    assert_predicate status, :success?
  end

  def test_doctor_fails_for_a_wrong_folder_and_for_a_broken_litert
    Dir.mktmpdir do |folder|
      output, _, status = command("doctor", env: {"TENSORFLOW_DIR" => folder})

      assert_equal [true, 1], [output.include?("No usable TensorFlow library"), status.exitstatus]
      compile_library("#{folder}/#{File.basename(LITERT)}", "int nothing;")
      output, _, status = command("doctor", env: {"TENSORFLOW_DIR" => folder})

      assert_match(/LiteRT does not work.*install --lite --force/m, output)
      assert_equal 1, status.exitstatus
    end
  end

  private

  def serve(script, before: "", chdir: MODELS)
    in_child(script, before: "$:[$:.index('#{ROOT}/lib')] = '#{HOME}/lib'; #{before}", env: ENVIRONMENT, chdir:)
  end

  def command(*words, env: {})
    run_command(RbConfig.ruby, "-I#{HOME}/lib", "#{HOME}/exe/tensorflow-ruby", *words,
                env: ENVIRONMENT.merge(env), chdir: MODELS)
  end
end
