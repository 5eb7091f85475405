# frozen_string_literal: true

require "test_helper"

# Bad labels and NaN are named, before any weight has changed.
class KerasBadDataTest < Minitest::Test
  Keras = Tf::Keras
  Layers = Keras::Layers
  X = [[1.0, 2.0], [3.0, 5.0]].freeze
  HOLED = [[1.0, 2.0], [3.0, Float::NAN]].freeze

  def model(loss, units = 1, before: [], **options)
    head = Layers::Dense.new(units, activation: units == 1 ? :sigmoid : :softmax)
    Keras::Sequential.new([Keras::Input([2]), *before, head]).compile(optimizer: :sgd, loss:, **options)
  end

  def dataset(*tensors) = Tf::Data::Dataset.from_tensor_slices(*tensors).batch(2)

  def assert_fit_refused(pattern, model, *data, **options)
    before = model.get_weights
    assert_refused(pattern) { model.fit(*data, verbose: 0, **options) }
    assert_equal before, model.get_weights
  end

  def assert_labels_refused(pattern, model, labels)
    assert_fit_refused(pattern, model, X, labels, batch_size: 1)
    assert_fit_refused(pattern, model, dataset(X, labels))
    assert_refused(pattern) { model.evaluate(X, labels, verbose: 0) }
    assert_refused(pattern) { model.train_on_batch(X.last(1), labels.last(1)) }
  end

  def test_a_second_loss_for_one_output_is_not_passed_over
    assert_fit_refused(/loss: has 2 entries/, model(%i[mse mae]), X, [0, 1])
    assert_fit_refused(/loss_weights: has 2 entries/, model([:mse], loss_weights: [1, 2]), X, [0, 1])
  end

  def test_arguments_of_another_kind_are_named
    assert_fit_refused(/class_weight: must be a Hash/, model(:mse), X, [0, 1], class_weight: [1, 2])
    assert_refused(/no dataset/) { model(:mse).train_on_batch(dataset(X, [0, 1])) }
  end

  def test_an_optimizer_needs_a_gradient_or_nil_for_each_variable
    variables = [Tf::Variable.new(1.0), Tf::Variable.new(1.0)]

    assert_refused(/1 gradients for 2 variables/) { Keras::Optimizers::SGD.new.apply([1.0], variables) }
    assert_equal [1.0, 1.0], variables.map(&:value)
  end

  def test_metrics_for_one_hot_labels_refuse_a_column_of_class_numbers
    scores = [[0.1, 0.9], [0.2, 0.8]]

    assert_refused(/use the sparse form/) { Keras::Metrics::TopKCategoricalAccuracy.new(k: 1).call([[1], [1]], scores) }
    assert_refused(/each of 2 classes/) { Keras::Metrics::OneHotMeanIoU.new(2).call([[1], [1]], scores) }
    assert_refused(/each of 2 classes/) { Keras::Metrics::MeanIoU.new(2, sparse_y_pred: false).call([1], [[0.9]]) }
  end

  def test_bad_labels
    assert_labels_refused(/use the sparse form/, model(:categorical_crossentropy, 3), [0, 2])
    assert_labels_refused(/whole class numbers, and one is 1.5/, model(:sparse_categorical_crossentropy, 3), [0, 1.5])
    assert_labels_refused(/to 2, and binary_crossentropy takes labels from 0 to 1/, model(:binary_crossentropy), [1, 2])
    assert_labels_refused(/numbers, not strings/, model(:binary_crossentropy), [%w[yes no], %w[no yes]])
    assert_labels_refused(/one class.*use binary_crossentropy/, model(:categorical_crossentropy), [0, 1])
  end

  def test_bad_labels_for_a_loss_alone
    assert_refused(/use the sparse form/) { Keras::Losses::CategoricalCrossentropy.new.call([1], [[0.5, 0.5]]) }
    assert_refused(/1.5/) { Keras::Losses::SparseCategoricalCrossentropy.new.call([1.5], [[0.5, 0.5]]) }
  end

  def test_bad_validation_data_is_refused_before_the_first_epoch
    assert_fit_refused(/do not suit/, model(:sparse_categorical_crossentropy, 2), X, [0, 1],
                       validation_data: [X, [[1, 0], [0, 1]]])
    assert_fit_refused(/validation x has NaN/, model(:mse), X, [0, 1], validation_data: [HOLED, [0, 1]])
  end

  def test_a_header_row_is_named
    without_input = Keras::Sequential.new([Layers::Dense.new(1)])

    assert_refused(/row 0 .* header row/) { without_input.predict([%w[age height], *X]) }
    assert_fit_refused(/row 0 .* header row/, model(:mse), X, ["label", 0, 1])
  end

  def test_sound_labels
    binary = model(:binary_crossentropy)
    losses = [[[0.1, 0.9]], [[true, false]], [[1, -1], [1, 0]]].map do |labels, sample_weight|
      binary.train_on_batch(X, labels, sample_weight:)
    end
    losses << model(:categorical_crossentropy, 2).train_on_batch(X, [[0.1, 0.9], [1, 0]])
    losses << model(:sparse_categorical_crossentropy, 2).train_on_batch(X, [0.0, 1.0])

    assert losses.all?(&:positive?)
  end

  def test_a_refused_call_leaves_nothing_behind
    refused = model(:sparse_categorical_crossentropy, 3, metrics: [:accuracy])
    untouched = refused.dup
    assert_fit_refused(/not sparse/, refused, X, [[1, 0, 0], [0, 0, 1]])

    assert_equal(*[untouched, refused].map { _1.fit(X, [0, 2], batch_size: 1, epochs: 4, verbose: 0).history })
  end

  def test_nan_and_infinity
    assert_fit_refused(/training x has NaN in sample 1/, model(:mse), HOLED, [0, 1])
    assert_fit_refused(/training y has -Infinity in sample 0/, model(:mse), X, [-Float::INFINITY, 1])
    assert_fit_refused(/weights has NaN/, model(:mse), X, [0, 1], sample_weight: [1, Float::NAN])
    assert_fit_refused(/a batch of the training x has NaN/, model(:mse), dataset(HOLED, [0, 1]))
    [HOLED, dataset(HOLED)].each do |data|
      layer = Layers::Normalization.new

      assert_refused(/data for adapt has NaN in sample 1/) { layer.adapt(data) }
      refute_predicate layer, :built?
    end
  end

  def test_nan_that_a_layer_of_the_user_replaces
    filling = model(:mse, before: [Layers::Lambda.new { Tf.where(Tf::Math.is_nan(_1), 0.0, _1) }])

    assert_predicate filling.fit(HOLED, [0, 1], verbose: 0)[:loss].first, :finite?
    assert_fit_refused(/x has NaN/, model(:mse, before: [Layers::Lambda.new { _1 * 2 }]), HOLED, [0, 1])
  end
end
