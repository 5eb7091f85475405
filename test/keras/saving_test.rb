# frozen_string_literal: true

require "test_helper"
require "support/zip_file"
require "support/damage"

class KerasSavingTest < Minitest::Test
  Keras = Tf::Keras
  MIXED = "#{ROOT}/test/fixtures/keras/mixed.keras".freeze
  INPUTS = JSON.load_file("#{ROOT}/test/fixtures/keras/mixed.json")["x"]
  TRAINER = <<~RUBY
    layers = Tf::Keras::Layers
    model = Tf::Keras::Sequential.new([layers::Dense.new(4), layers::BatchNormalization.new, layers::Dropout.new(0.3), layers::Dense.new(1)])
    model.compile(optimizer: :adam, loss: :mse)
    x = Array.new(20) { [_1 / 20.0, _1 % 3] }
    train = -> { model.fit(x, x.map(&:sum), batch_size: 8, epochs: 2, verbose: 0)[:loss] }
    checkpoint = Tf::Train::Checkpoint.new(model:)
  RUBY

  def setup = @folder = Dir.mktmpdir
  def teardown = FileUtils.rm_rf(@folder)

  def with_config
    entries = ZipFile.read(MIXED, %w[config.json model.weights.h5])
    entries["config.json"] = yield entries["config.json"]
    "#{@folder}/changed.keras".tap { File.binwrite(_1, ZipFile.pack(entries)) }
  end

  def test_a_saved_model_comes_back_whole_and_serves
    original = Keras.load_model(MIXED)
    copy = Keras::Models.load_model(original.save("#{@folder}/a.keras"))
    named = %w[series ids].zip(INPUTS).to_h

    assert_equal original.get_config, copy.get_config
    assert_equal original.optimizer.variables.map(&:value), copy.optimizer.variables.map(&:value)
    exported = original.export("#{@folder}/b")
    {"#{@folder}/a.keras" => %w[amount kind], exported => %w[output_0 output_1]}.each do |path, keys|
      outputs = Tf.load_model(path).predict(named).values_at(*keys)
      original.predict(named).zip(outputs) { |expected, actual| assert_close expected, actual }
    end
  end

  def test_a_file_that_this_gem_wrote_in_its_first_format
    model = Keras.load_model("#{ROOT}/test/fixtures/stored/version1.keras")

    assert_equal Keras.load_model(MIXED).predict(INPUTS), model.predict(INPUTS)
  end

  def test_training_resumes_in_a_new_process_with_the_same_losses
    carried_on = in_child("#{TRAINER}; train.(); checkpoint.save('#{@folder}/run'); train.()")

    assert_equal carried_on, in_child("#{TRAINER}; checkpoint.restore('#{@folder}'); train.()")
  end

  def test_a_restored_model_is_saved_whole_before_any_step
    in_child("#{TRAINER}; train.(); checkpoint.save('#{@folder}/run')")

    assert_equal(*in_child(<<~RUBY))
      #{TRAINER}
      model.build([nil, 2])
      checkpoint.restore('#{@folder}').save('#{@folder}/run')
      [train.(), checkpoint.restore('#{@folder}') && train.()]
    RUBY
  end

  def test_weights_with_batch_normalization_in_a_rebuilt_model
    path = "#{@folder}/m.weights.h5"
    before = in_child("#{TRAINER}; train.(); model.save_weights('#{path}'); model.predict(x).value")

    assert_equal before, in_child("#{TRAINER}; model.build([nil, 2]).load_weights('#{path}').predict(x).value")
    assert_refused(/kernel has shape \[2, 5\], and the file has \[2, 4\]/) do
      Keras::Sequential.new([Keras::Layers::Dense.new(5, input_shape: [2])]).load_weights(path)
    end
  end

  def dense(units = 2, **options) = Keras::Layers::Dense.new(units, activation: :tanh, **options)
  def stack(*layers) = Keras::Sequential.new([Keras::Input([2]), *layers])

  def chain(*layers)
    input = Keras::Input([2])
    Keras::Model.new(input, layers.reduce(input) { |x, layer| layer.call(x) })
  end

  def test_a_layer_shared_with_a_nested_model_comes_back_shared
    %i[stack chain].product(%i[stack chain], %i[itself reverse]) do |outer, inner, order|
      shared = dense
      model = send(outer, *[shared, send(inner, shared, dense)].send(order)).compile(optimizer: :adam, loss: :mse)
      copy = Keras.load_model(model.save("#{@folder}/a.keras"))

      assert_equal [model.predict([[1, 2]]), 4], [copy.predict([[1, 2]]), copy.weights.size]
    end
  end

  def test_weights_that_the_model_has_no_place_for_are_named
    path = stack(dense, dense(3)).save_weights("#{@folder}/a.weights.h5")
    plain = stack(dense(use_bias: false, name: "plain"), dense(3))
    before = plain.get_weights

    assert_refused(%r{plain has no weight for the file's layers/dense/vars/1}) { plain.load_weights(path) }
    assert_equal before, plain.get_weights
    assert_output("", %r{no layer for the file's weights at layers/dense_1}) { stack(dense).load_weights(path) }
  end

  def test_an_optimizers_state_that_does_not_fit_is_named
    path = with_config { _1.sub('"amsgrad": false', '"amsgrad": true') }

    assert_output("", /optimizer .* starts afresh/) { assert_equal 0, Keras.load_model(path).optimizer.iterations.to_i }
    assert_silent { Keras.load_model(MIXED) }
  end

  def test_a_save_copies_no_weights
    linux_only

    assert_operator in_child(<<~RUBY), :<, 16
      layer = Tf::Keras::Layers::Dense.new(4096, kernel_initializer: :zeros, input_shape: [4096])
      model = Tf::Keras::Sequential.new([layer])
      File.write("/proc/self/clear_refs", "5")
      before = resident_mb
      model.save("#{@folder}/a.keras")
      model.save_weights("#{@folder}/a.weights.h5")
      (status_field("VmHWM") / 1024.0) - before
    RUBY
  end

  def test_what_a_file_cannot_hold_raises_by_name
    model = Keras::Sequential.new([Keras::Input([1]), Keras::Layers::Lambda.new(name: "mine") { |x| x * -1 }])

    assert_refused(/mine is a Lambda/, Tf::UnimplementedError) { model.save("#{@folder}/a.keras") }
    assert_refused(/must end in .keras/) { model.save("#{@folder}/a.h5") }
    assert_equal [[-1]], Tf.load_model(model.export("#{@folder}/b")).predict([[1]]).values.first.value
    assert_equal ["b"], Dir.children(@folder)
  end

  def test_nothing_in_a_file_is_evaluated
    %w[Lambda TorchModuleWrapper Kernel File].each do |name|
      path = with_config { _1.sub('"GRU"', name.inspect) }

      assert_refused(/layer "gru\w*" cannot be loaded.*"#{name}"/, Tf::UnimplementedError) { Keras.load_model(path) }
    end
    assert_refused(/no activation "exit"/, Tf::Error) { Keras.load_model(with_config { _1.sub('"tanh"', '"exit"') }) }
  end

  def test_an_unknown_optimizer_can_be_left_out
    path = with_config { _1.sub('"Adam"', '"Muon"') }

    assert_refused(/Muon.*compile: false/, Tf::UnimplementedError) { Keras.load_model(path) }
    assert_equal %w[amount kind], Tf.load_model(path).outputs.keys
  end

  slow def test_damaged_files_raise_or_run
    linux_only
    seeds = 1..Integer(ENV.fetch("SEEDS", 70))
    ["config.json", "model.weights.h5", nil].each do |entry|
      assert_empty Sweep::Runner.new(seeds).failures(KerasDamage.new(MIXED, entry)).map(&:to_s)
    end
  end
end
