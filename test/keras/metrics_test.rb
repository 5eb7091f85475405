# frozen_string_literal: true

require "test_helper"

class KerasMetricsTest < Minitest::Test
  Keras = Tf::Keras
  Metrics = Keras::Metrics
  X = [[0.9, 0.1], [0.2, 0.8], [0.7, 0.3]].freeze
  Y = [[1, 0], [0, 1], [0, 1]].freeze

  def test_several_values_reach_the_history_the_progress_line_and_evaluate
    model = unchanging([:f1_score, Metrics::TruePositives.new([0.25, 0.85])])
    history = nil
    printed, = capture_io { history = model.fit(X, Y, epochs: 2, batch_size: 2, validation_data: [X, Y]) }

    assert_equal [[3, 1], [3, 1]], history[:val_true_positives]
    assert_close [[2 / 3.0] * 2] * 2, history[:f1_score]
    assert_includes printed, "f1_score: 0.6667 0.6667 - true_positives: 3.0000 1.0000"
    assert_equal [3, 1], model.evaluate(X, Y, verbose: 0).last
  end

  def test_xla_gives_the_same_figures
    plain, compiled = [false, true].map do |jit_compile|
      metrics = [:f1_score, :r2_score, Metrics::OneHotMeanIoU.new(2), Metrics::PrecisionAtRecall.new(0.5, class_id: 1)]
      unchanging(metrics, jit_compile:).fit(X, Y, verbose: 0).history
    end

    plain.each { |name, values| assert_close values, compiled[name], 1e-5, name }
  end

  def test_a_callback_monitors_one_value_and_knows_which_way_is_better
    stop = Keras::Callbacks::EarlyStopping.new(monitor: :f1_score)

    assert_refused(/has 2 values/) { unchanging([:f1_score]).fit(X, Y, callbacks: [stop], verbose: 0) }
    assert_silent { unchanging([Metrics::F1Score.new(:macro)]).fit(X, Y, callbacks: [stop], verbose: 0) }
    assert_close 2 / 3.0, stop.best
  end

  def test_bad_settings
    assert_refused(/average must be one of/) { Metrics::F1Score.new(:mean) }
    assert_refused(/threshold must be above 0/) { Metrics::F1Score.new(threshold: 0) }
    assert_refused(/beta must be above 0/) { Metrics::FBetaScore.new(beta: 0) }
    assert_refused(/classes from 0 to 2/) { Metrics::IoU.new(3, [3]) }
    assert_refused(/recall must be a number in 0..1/) { Metrics::PrecisionAtRecall.new(80) }
  end

  def test_bad_data
    assert_refused(/do not match/) { Metrics::F1Score.new.call([0, 1, 1], X) }
    assert_refused(/must be \[batch, columns\]/) { Metrics::R2Score.new.call([1, 2], [1, 2]) }
    assert_refused(/has counted 2 columns/) { Metrics::R2Score.new.tap { _1.call(Y, X) }.call([[1]], [[1]]) }
    assert_refused(/sparse_y_pred: false/) { Metrics::MeanIoU.new(2).call([0, 1, 1], X) }
    assert_refused(/no class_id 2/) { Metrics::RecallAtPrecision.new(0.5, class_id: 2).call(Y, X) }
  end

  def test_warnings_of_settings_that_mislead
    assert_output(nil, /pass threshold: 0.5/) { Metrics::F1Score.new.call([1, 0], [[0.9], [0.1]]) }
    assert_output(nil, /drops the fractions/) { Metrics::MeanIoU.new(2).call([1], [1], sample_weight: [0.5]) }
  end

  def test_python_gets_the_floats_that_it_insists_on
    config = Metrics::FBetaScore.new(nil, 2, 1).get_config

    assert_equal "[2.0,1.0]", config.values_at("beta", "threshold").to_json
  end

  def test_r2_of_labels_far_from_zero_and_of_labels_that_never_vary
    assert_close 0.5, Metrics::R2Score.new.call([[1e6 + 1], [1e6 + 3]], [[1e6 + 1], [1e6 + 2]])
    assert_equal [1, 0], Metrics::R2Score.new(nil).call([[0.1, 0.1]] * 7, [[0.1, 0.2]] * 7).value
  end

  def test_a_checkpoint_restores_a_metric_before_its_first_batch
    used, fresh = Array.new(2) { Metrics::F1Score.new }
    used.update_state(Y, X)
    Dir.mktmpdir do |folder|
      Tf::Train::Checkpoint.new(metric: fresh).restore(Tf::Train::Checkpoint.new(metric: used).save("#{folder}/c"))

      assert_equal used.call(Y, Y), fresh.call(Y, Y)
    end
  end

  private

  # Its predictions are its inputs.
  def unchanging(metrics, **options)
    model = Keras::Sequential.new([Keras::Input([2]), Keras::Layers::Dense.new(2, use_bias: false)])
    model.set_weights([[[1, 0], [0, 1]]])
    model.compile(optimizer: Keras::Optimizers::SGD.new(0.0), loss: :mse, metrics:, **options)
  end
end
