# frozen_string_literal: true

require "test_helper"
require_relative "../support/checked_calls"

# AUC, Precision and Recall with their options, and the gradients of warps. test/oracle/record_keras_curves.py
# recorded Python's answers.
class KerasCurvesTest < Minitest::Test
  include CheckedCalls

  Keras = Tf::Keras
  Metrics = Keras::Metrics
  FIXTURES = "#{ROOT}/test/fixtures/keras".freeze
  RECORD = JSON.load_file("#{FIXTURES}/curves.json")
  FIRST, SECOND = RECORD["batches"]

  RECORD["metrics"].each_with_index do |record, index|
    define_method(:"test_#{index}_#{record["subject"]["class_name"]}") do
      eager = Metrics.get(record["subject"])
      traced = eager.class.from_config(eager.get_config)
      step = Tf.function(input_signature: [Tf::TensorSpec.new([nil, 3])] * 2) { |*batch| traced.call(*batch) }

      assert_close record["results"].first, step.call(*FIRST)
      assert_close record["results"].first, checked(eager, :call, *FIRST)
      checked eager, :update_state, *SECOND, sample_weight: RECORD["weights"]

      assert_close record["results"].last, checked(eager, :result)
      read eager, *(record["subject"]["config"].keys - ["dtype"]).map(&:to_sym)
    end
  end

  RECORD["warps"].each_with_index do |record, index|
    define_method(:"test_gradient_#{index}_#{record["subject"]["class_name"]}") do
      layer = Keras::Layers.get(record["subject"])
      images = Tf.reshape(Tf.sin(Tf.range(24.0)), [2, 3, 4, 1])
      gradient = ->(x) { gradient_of(x) { Tf.square(layer.call(_1)).sum } }
      traced = Tf.function(input_signature: [Tf::TensorSpec.new([nil, nil, nil, 1])], &gradient)

      [gradient, traced].each { assert_close record["gradient"], _1.call(images), 1e-4 }
    end
  end

  def test_a_file_from_python_keeps_the_options_also_after_a_save
    model = Keras.load_model("#{FIXTURES}/curves.keras")
    saved = Dir.mktmpdir { |folder| Keras.load_model(model.save("#{folder}/m.keras")) }
    [model, saved, model].each do |one|
      figures = one.evaluate(*SECOND.reverse, batch_size: 5, verbose: 0, return_dict: true)

      RECORD["file"].each { |name, figure| assert_close figure, figures.fetch(name), 1e-5, name }
    end
  end

  def test_they_train_under_xla
    metrics = [Metrics::AUC.new(curve: :pr, multi_label: true), Metrics::Recall.new(top_k: 2)]
    expected = metrics.map { Marshal.load(Marshal.dump(_1)).call(*FIRST).value }
    model = Keras::Sequential.new([Keras::Input([3]), Keras::Layers::Identity.new])
    model.compile(loss: :mse, metrics:, jit_compile: true)

    assert_close expected, model.train_on_batch(*FIRST.reverse).drop(1)
  end

  def test_a_checkpoint_restores_areas_that_are_kept_apart
    saved, restored = Array.new(2) { Metrics::AUC.new(multi_label: true) }

    assert_equal 0, saved.result.value
    saved.update_state(*FIRST)
    Dir.mktmpdir do |folder|
      Tf::Train::Checkpoint.new(auc: restored).restore(Tf::Train::Checkpoint.new(auc: saved).save("#{folder}/c"))
    end

    assert_equal saved.call(*SECOND), restored.call(*SECOND)
  end

  def test_a_subclass_keeps_the_names_of_later_settings
    {Metrics::AUC => %i[curve summation_method thresholds multi_label num_labels label_weights],
     Metrics::Precision => %i[top_k class_id]}.each do |base, names|
      klass = Class.new(base) { names.each { |name| define_method(name) { raise "#{name} was called" } } }

      assert_equal base.new.call(*FIRST), klass.new.call(*FIRST)
    end
  end

  def test_bad_settings
    assert_refused(/curve must be one of ROC, PR, PRGAIN/) { Metrics::AUC.new(curve: :det) }
    assert_refused(/thresholds must be a number in 0..1/) { Metrics::AUC.new(thresholds: [2]) }
    assert_refused(/label_weights must be an Array/) { Metrics::AUC.new(label_weights: 2) }
    assert_refused(/needs multi_label/) { Metrics::AUC.new(num_labels: 2) }
    assert_refused(/top_k must be a positive Integer/) { Metrics::Recall.new(top_k: 0) }
    assert_refused(/no option top_k/) { Metrics::TruePositives.new(top_k: 1) }
  end

  def test_batches_that_do_not_suit_the_settings
    assert_refused(/label_weights is for 2 labels/) { Metrics::AUC.new(label_weights: [1, 2]).call(*FIRST) }
    assert_refused(/num_labels is for 2/) { Metrics::AUC.new(multi_label: true, num_labels: 2).call(*FIRST) }
    assert_refused(/must be \[batch, columns\]/) { Metrics::AUC.new(multi_label: true).call([1], [0.5]) }
    assert_refused(/no top_k 4/) { Metrics::Precision.new(top_k: 4).call(*FIRST) }
    assert_refused(/no class_id 0/) { Metrics::Recall.new(class_id: 0).call([1, 0], [0.5, 0.2]) }
    assert_refused(/do not match/) { Metrics::Recall.new(top_k: 1).call([1], [[0.5, 0.2]]) }
  end
end
