# frozen_string_literal: true

require "test_helper"

# No weight is swapped, frozen or rolled back by mistake.
class KerasRightWeightsTest < Minitest::Test
  Keras = Tf::Keras
  Layers = Keras::Layers
  FIXTURES = "#{ROOT}/test/fixtures/keras".freeze
  ATTENTION = JSON.load_file("#{FIXTURES}/attention_by_keyword.json")

  def setup = @folder = Dir.mktmpdir
  def teardown = FileUtils.rm_rf(@folder)
  def reloaded(model) = Keras.load_model(model.save("#{@folder}/m.keras"))

  def test_attention_that_python_called_by_keyword
    model = Keras.load_model("#{FIXTURES}/attention_by_keyword.keras")

    [model, reloaded(model)].each { assert_close ATTENTION["y"], _1.predict(ATTENTION["x"]) }
  end

  class Pair < Keras::Layer
    def initialize
      super
      @parts = [1, "1"].to_h { [_1, Layers::Dense.new(1, use_bias: false)] }
    end

    def call(x) = @parts[1].call(x) - @parts["1"].call(x)
  end

  # Python numbers the layers of a dict in its order, whatever their keys are.
  def test_layers_under_keys_that_read_alike_are_stored_in_order
    stored = {"layers/pair/parts/dense/vars/0" => [[2.0]], "layers/pair/parts/dense_1/vars/0" => [[3.0]]}
    pieces = Keras.const_get(:Saving)::Hdf5Layout.new(stored.transform_values { Tf.constant(_1) }).pieces
    Tf.const_get(:Native).write_pieces("#{@folder}/a.weights.h5", pieces)
    model = Keras::Sequential.new([Keras::Input([1]), Pair.new]).load_weights("#{@folder}/a.weights.h5")

    assert_equal [[-1]], model.predict([[1]]).value
  end

  def test_attention_by_keyword_in_files_of_the_first_release
    stored = "#{ROOT}/test/fixtures/stored/attention_by_keyword"
    input = Keras::Input([3, 2])
    parts = %i[query value key].to_h { [_1, Layers::Dense.new(2).call(input)] }
    wired = Keras::Model.new(input, Layers::MultiHeadAttention.new(1, 2).call(**parts))

    [Keras.load_model("#{stored}.keras"), wired.load_weights("#{stored}.keras")].each do |model|
      assert_close JSON.load_file("#{stored}.json"), model.predict(ATTENTION["x"])
    end
  end

  def test_a_layer_that_was_thawed_in_a_frozen_base_stays_thawed
    input = Keras::Input([2])
    functional = Keras::Model.new(input, Layers::Dense.new(2).call(Layers::Dense.new(3).call(input)))
    [functional, Keras::Sequential.new([input, Layers::Dense.new(3), Layers::Dense.new(2)])].each do |base|
      base.trainable = false
      base.layers.last.trainable = true
      copy = reloaded(Keras::Sequential.new([Keras::Input([2]), base])).layers.first

      assert_equal [false, false, true], [copy, *copy.layers.last(2)].map(&:trainable?)
    end
  end

  # Each epoch is worse than the one before: the prediction runs away from its label.
  def best_epoch(metric, **options)
    model = Keras::Sequential.new([Keras::Input([1]), Layers::Dense.new(1, use_bias: false, kernel_initializer: :ones)])
    model.compile(optimizer: Keras::Optimizers::SGD.new(0.3), loss: ->(_, p) { p }, metrics: [metric])
    stopper = Keras::Callbacks::EarlyStopping.new(patience: 9, **options)
    model.fit([[1]], [1], validation_data: [[[1]], [1]], epochs: 4, callbacks: [stopper], verbose: 0)
    stopper.best_epoch
  end

  def test_the_metric_says_which_way_is_better
    metrics = Keras::Metrics

    assert_equal 0, best_epoch(metrics::BinaryAccuracy.new(name: "hits"), monitor: :val_hits)
    assert_equal 0, best_epoch(metrics::Recall.new(name: "found"), monitor: :found)
    assert_equal 0, best_epoch(metrics::MeanAbsoluteError.new(name: "inaccuracy"), monitor: :val_inaccuracy)
    assert_equal 0, best_epoch(Keras::Losses::Huber.new, monitor: :lambda)
    assert_equal 3, best_epoch(:mae, monitor: :val_loss)
  end

  def test_a_metric_that_does_not_say_goes_by_its_name_with_one_warning
    score = ->(_, p) { p }

    {"my_error" => [3, "less"], "my_accuracy" => [0, "more"]}.each do |name, (epoch, better)|
      assert_output(nil, /\A.* whether #{name} should rise or fall, and takes #{better} for better;.*\n\z/) do
        assert_equal epoch, best_epoch(Keras::Metrics::MeanMetricWrapper.new(score, name:), monitor: name)
      end
    end
    assert_equal([0, 3], %i[max min].map { best_epoch(score, monitor: :lambda, mode: _1) })
  end

  def test_metrics_of_one_name_are_all_logged
    model = Keras::Sequential.new([Keras::Input([1])]).compile(loss: :mse, metrics: [->(y, _) { y }, ->(_, p) { p }])
    logs = model.evaluate([[3]], [1], verbose: 0, return_dict: true)

    assert_equal({"loss" => 4, "lambda" => 1, "lambda_1" => 3}, logs)
  end
end
