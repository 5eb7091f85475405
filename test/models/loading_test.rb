# frozen_string_literal: true

require "test_helper"
require "support/zip_file"
require "pathname"

class ModelLoadingTest < Minitest::Test
  SAVED_MODEL_FILES = %w[saved_model.pb variables/variables.index variables/variables.data-00000-of-00001].freeze
  POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n"

  def setup = @folder = Dir.mktmpdir
  def teardown = FileUtils.rm_rf(@folder)

  def copy(fixture, name = fixture)
    File.join(@folder, name).tap do |path|
      FileUtils.mkdir_p(File.dirname(path))
      FileUtils.cp_r(File.join(MODELS, fixture), path)
    end
  end

  def write(name, bytes) = File.join(@folder, name).tap { File.binwrite(_1, bytes) }

  def test_paths_as_people_give_them
    path = copy("words", "mon modèle [1]*")

    [Pathname(path), "#{path}/", "#{path}/saved_model.pb", path.b].each do |given|
      assert_equal [0], Tf.load_model(given).predict(["ruby"])[:ids].value
    end
    assert_equal %w[a z], Tf.load_model(copy("pair.tflite", "PAIR.TFLITE")).inputs.keys
    assert_equal %w[x], Tf.load_model(copy("frozen.pb", "FROZEN.PB")).inputs.keys
  end

  def test_the_highest_version_wins
    versions = {"9" => "churn", "10" => "words", "notes" => "legacy"}
    versions.each { |version, fixture| copy(fixture, "versions/#{version}") }

    assert_equal %w[lookup], Tf.load_model("#{@folder}/versions").signatures.keys
  end

  def test_what_is_no_model
    assert_refused(/no model at/, Tf::NotFoundError) { Tf.load_model("#{@folder}/absent") }
    assert_refused(/holds no saved_model.pb/, Tf::NotFoundError) { Tf.load_model(@folder) }
    assert_refused(/expected a path/) { Tf.load_model(nil) }
    assert_refused(/is empty/) { Tf.load_model(write("a.tflite", "")) }
    assert_refused(/a\.h5.*cut short/, Tf::DataLossError) { Tf.load_model(write("a.h5", "\x89HDF\r\n")) }
    assert_refused(/archive/) { Tf.load_model(write("a.tar.gz", "\x1f\x8b\b")) }
    assert_refused(/a\.txt.*of another kind/, Tf::DataLossError) { Tf.load_model(write("a.txt", "hello")) }
    assert_refused(/tags: does not apply/) { load_fixture("frozen.pb", tags: "serve") }
  end

  def test_models_with_variables_and_assets_load_from_any_folder
    ["run [lr=0.1]", "a\\b", "*?{a,b}", "\xff é"].each do |name|
      assert_equal load_fixture("churn").predict(1, signature: "total"),
                   Tf.load_model(copy("churn", "#{name}/churn")).predict(1, signature: "total")
      assert_equal [0], Tf.load_model(copy("words", "#{name}/words")).predict(["ruby"])[:ids].value
    end
  end

  def test_other_frameworks_files_are_named
    zip = ->(entry) { ZipFile.pack(entry => "x") }
    files = {"a.onnx" => ["\x08\x08\x12\x07pytorch", /ONNX/], "b.onnx" => ["\x08\x0a\x3a\x00", /ONNX/],
             "a.safetensors" => [[10, '{"a":{}}  '].pack("Q<a*"), /safetensors file/],
             "a.gguf" => ["GGUF\3\0\0\0", /GGUF/], "a.pkl" => ["\x80\x04\x95", /pickle/],
             "a.pt" => [zip.call("a/data.pkl"), /PyTorch/], "a.npz" => [zip.call("arr_0.npy"), /NumPy/]}

    files.each do |name, (bytes, kind)|
      assert_refused(kind) { Tf.load_model(write(name, bytes)) }
      assert_refused(kind) { Tf::Keras.load_model(write(name, bytes)) }
    end
  end

  def test_every_engine_has_the_whole_interface
    Tf.const_get(:Model)
    serving = Tf.const_get(:Serving)

    serving::Loader::ENGINES.each_key do |format|
      engine = serving::Loader.engine_class(format)
      own_open = engine.singleton_methods(false).include?(:open)
      opener = own_open ? engine.method(:open) : engine.instance_method(:initialize)
      options = opener.parameters.drop(1).map(&:last)

      assert_operator engine, :<, serving::Engine
      assert_equal options, engine::OPTIONS
      %i[run close].each { refute_equal serving::Engine, engine.instance_method(_1).owner }
    end
  end

  def test_git_lfs_pointers
    SAVED_MODEL_FILES.each_with_index do |file, index|
      path = copy("churn", index.to_s).tap { File.write(File.join(_1, file), POINTER) }

      assert_refused(/#{file} is a Git LFS pointer/) { Tf.load_model(path) }
    end
    assert_refused(/Git LFS pointer/) { Tf.load_model(write("a.tflite", POINTER)) }
  end

  def test_truncated_files
    {"churn" => SAVED_MODEL_FILES, "pair.tflite" => [nil], "frozen.pb" => [nil]}.each do |fixture, files|
      files.each_with_index do |file, index|
        path = copy(fixture, "#{index}#{fixture}")
        File.join(*path, *file).then { File.truncate(_1, file&.include?("data") ? 5 : File.size(_1) / 2) }

        assert_refused(/cut short/, Tf::DataLossError) { Tf.load_model(path) }
      end
    end
  end

  def test_missing_variables_and_assets
    FileUtils.rm_r(["#{copy("churn")}/variables", "#{copy("words")}/assets"])

    assert_refused(/variables are missing/, Tf::NotFoundError) { Tf.load_model("#{@folder}/churn") }
    assert_refused(/vocabulary.txt/, Tf::NotFoundError) { Tf.load_model("#{@folder}/words") }
  end

  def test_an_unregistered_op_is_named
    ["#{copy("churn")}/saved_model.pb", copy("frozen.pb")].each do |file|
      File.binwrite(file, File.binread(file).gsub("\x12\x06MatMul", "\x12\x06MyOwn1"))

      assert_refused(/needs the op MyOwn1.*load_op_library/, Tf::NotFoundError) do
        Tf.load_model(file).then { |model| model.predict(model.inputs.transform_values { _1.zeros(batch: 1) }) }
      end
    end
    flex = write("flex.tflite", File.binread("#{MODELS}/custom.tflite").gsub("Igamma", "FlexOp"))

    assert_refused(/needs FlexOp/, Tf::UnimplementedError) { Tf.load_model(flex) }
    assert_refused(/Igamma/, Tf::Error) { load_fixture("custom.tflite").predict([1]) }
  end

  def test_the_inspect_command_prints_a_call_that_runs
    output, errors, = run_command(RbConfig.ruby, "-I#{ROOT}/lib", "#{ROOT}/exe/tensorflow-ruby", "inspect",
                                  copy("legacy", 'a "#{b}"'), "--tags", "train", env: {"LANG" => "C.UTF-8"}) # rubocop:disable Lint/InterpolationCheck

    assert_match(/input +bias +float +\[\]/, output, errors)
    assert_equal [0], eval(output[/^model = .*/m])[:y].value # rubocop:disable Security/Eval
  end
end
