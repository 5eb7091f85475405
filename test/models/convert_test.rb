# frozen_string_literal: true

require "test_helper"
require "timeout"
require_relative "../support/checked_calls"

class ConvertTest < Minitest::Test
  include CheckedCalls

  parallelize_me!

  Keras = Tf::Keras
  ROWS = Tf::TensorSpec.new([nil, 2], :float)

  def setup = @folder = Dir.mktmpdir
  def teardown = FileUtils.rm_rf(@folder)

  def test_a_saved_model_converts_and_takes_any_batch
    FileUtils.cp_r("#{MODELS}/churn", source = "#{@folder}/chürn [1]*")
    lite = Tf.load_model(checked(Tf::Lite, :convert, Pathname(source), out))
    inputs = {amounts: [[1, 2, 3, 4]] * 5, plan: [*0..4]}

    assert_equal out, lite.path
    assert_equal load_fixture("churn").predict(inputs), lite.predict(inputs)
  end

  def test_smaller_weights_make_a_smaller_file_with_close_answers
    model = Keras::Sequential.new([Keras::Input([256]), Keras::Layers::Dense.new(256, :tanh)])
    x = Tf.reshape(Tf.sin(Tf.range(512.0)), [2, 256])

    {float16: [2, 0.005], int8: [1, 0.05]}.each do |quantize, (bytes, tolerance)|
      Tf::Lite.convert(model, out, quantize:)

      assert_in_delta bytes, File.size(out) / 65_536.0, 0.2
      assert_close model.predict(x).value, Tf.load_model(out).predict(x).values.first.value, tolerance
    end
  end

  def test_a_transformer_converts_for_any_length_and_keeps_its_masks
    model = transformer
    lite = Tf.load_model(Tf::Lite.convert(model, out))

    [[[3]], [[4, 2, 0], [1, 0, 0]], [[0, 0]], [[*1..9] * 3]].each do |ids|
      assert_close model.call(ids).value, lite.predict(ids).values.first.value, 1e-4
    end
  end

  def test_attention_keeps_the_sizes_that_it_knows
    input = Keras::Input([5, 8])
    attended = Keras::Layers::MultiHeadAttention.new(num_heads: 2, key_dim: 4).call(input, input)
    model = Keras::Model.new(input, Keras::Layers::Dense.new(3).call(Keras::Layers::Flatten.new.call(attended)))
    x = Tf.sin(Tf.range(80.0)).reshape(2, 5, 8)

    assert_equal [nil, 5, 8], attended.shape
    assert_close model.call(x).value, Tf.load_model(Tf::Lite.convert(model, out)).predict(x).values.first.value, 1e-4
  end

  def test_an_input_that_is_smaller_than_a_window_is_refused
    layers = [Keras::Layers::Conv1D.new(2, 5), Keras::Layers::MaxPooling1D.new(2),
              Keras::Layers::GlobalMaxPooling1D.new]
    convert(Keras::Sequential.new([Keras::Input([nil, 1]), *layers]))

    assert_equal [*["refused"] * 5, [1, 2], "refused", [1, 2]], in_child(<<~RUBY)
      model = Tf.load_model("#{out}")
      [*1..6, 4, 40].map do |steps|
        model.predict([[[1]] * steps]).values.first.shape
      rescue Tf::InvalidArgumentError
        "refused"
      end
    RUBY
  end

  def test_a_failure_names_the_ops_that_lite_lacks
    File.write(out, "kept")
    source = export { |x| Tf::Math.zeta(x, x) + Tf::Math.digamma(x) }

    assert_refused(/Cannot convert #{source}: .* Digamma, Zeta\z/, Tf::UnimplementedError) { convert(source) }
    assert_equal "kept", File.read(out)
  end

  def test_the_converters_own_refusal_is_passed_on
    error = in_child(<<~RUBY)
      native = Tf.const_get(:Native)
      flags = native.encode_proto(:ModelFlags, saved_model_dir: "#{MODELS}/churn")
      native.convert_to_lite(flags, "") rescue [$!.class.name, $!.message]
    RUBY

    assert_equal ["TensorFlow::UnimplementedError", "Need at least one exported name."], error
  end

  def test_a_model_that_answers_otherwise_is_refused_unless_unchecked
    total = Tf::Variable.new(0.0)
    source = export(total) { |x| x + total.assign_add(1.0) }

    assert_refused(/check failed: output "output_0" is off by/, Tf::UnimplementedError) { convert(source) }
    assert_equal [[1.0, 1.0]], Tf.load_model(convert(source, check: false)).predict([[0, 0]])[:output_0].value
  end

  def test_mistakes_are_named
    assert_refused(/quantize: must be nil, :int8 or :float16/) { convert("#{MODELS}/churn", quantize: :int4) }
    assert_refused(/a Lite model already/) { convert("#{MODELS}/pair.tflite") }
    assert_refused(/no SavedModel and no Keras file/) { convert("#{MODELS}/frozen.pb") }
    assert_refused(/a path or a Keras model, got Integer/) { convert(3) }
    assert_refused(/no model at/, Tf::NotFoundError) { convert("#{@folder}/none") }
    assert_refused(/no signature "x"; .*total/, Tf::NotFoundError) { convert("#{MODELS}/churn", signature: :x) }
  end

  def test_a_timeout_or_a_crash_leaves_no_process_and_no_file
    linux_only
    results = in_child(<<~RUBY, env: {"TMPDIR" => @folder})
      require "timeout"
      children = -> { Dir["/proc/self/task/*/children"].flat_map { File.read(_1).split rescue [] }.map(&:to_i) }
      converting = -> do
        thread = Thread.new { Tf::Lite.convert("#{MODELS}/churn", "#{out}") rescue $! }
        sleep 0.005 while children.call.empty?
        thread
      end
      stopped = converting.call.tap { _1.raise(Timeout::Error) }.value
      left = children.call
      crashed = converting.call.tap { Process.kill(:KILL, children.call.first) }.value
      [stopped.class.name, left, crashed.class.name, crashed.message[/crashed .*SIGKILL/] ? true : false]
    RUBY

    assert_equal ["Timeout::Error", [], "TensorFlow::InternalError", true], results
    assert_empty Dir.children(@folder)
  end

  def test_the_command
    command = [RbConfig.ruby, "-I#{ROOT}/lib", "#{ROOT}/exe/tensorflow-ruby", "convert", "#{MODELS}/churn"]
    output, = run_command(*command, out, "--int8", "--signature", "serving_default", "--no-check")

    assert_match(/\AWrote #{out} \(\d+ bytes\)/, output)
    assert_equal ["serving_default"], Tf.load_model(out).signatures.keys
    assert_match(/Usage/, run_command(*command)[1])
    assert_match(/only one of/, run_command(*command, out, "--int8", "--float16")[1])
  end

  private

  def out = "#{File.realpath(@folder)}/out.tflite"
  def convert(source, **options) = Tf::Lite.convert(source, out, **options)

  def export(variable = nil, &)
    root = Tf::Module.new.tap { _1.instance_variable_set(:@variable, variable) }
    Tf::SavedModel.save(root, "#{@folder}/model", signatures: Tf.function(input_signature: [ROWS], &))
  end

  def transformer
    ids = Keras::Input([nil], dtype: :int32)
    x = Keras::Layers::Embedding.new(10, 8, mask_zero: true).call(ids)
    x = Keras::Layers::LayerNormalization.new.call(Keras::Layers::MultiHeadAttention.new(2, 4).call(x, x))
    Keras::Model.new(ids, Keras::Layers::Dense.new(3, :gelu).call(x))
  end
end
