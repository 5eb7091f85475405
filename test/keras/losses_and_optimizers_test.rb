# frozen_string_literal: true

require "test_helper"

# What the recordings of Python's numbers do not show.
class KerasLossesAndOptimizersTest < Minitest::Test
  Keras = Tf::Keras
  Losses = Keras::Losses
  Optimizers = Keras::Optimizers
  X = [[1.0, 2.0], [3.0, -1.0]].freeze

  def test_a_checkpoint_resumes_optimizers_that_do_not_start_from_zeros
    %i[nadam adagrad ftrl].each do |optimizer|
      trained, resumed = Array.new(2) { model(1, :sigmoid).compile(optimizer:, loss: :binary_focal_crossentropy) }
      trained.fit(X, [1, 0], epochs: 2, verbose: 0)
      Dir.mktmpdir do |folder|
        checkpoint(resumed).restore(checkpoint(trained).save("#{folder}/c"))
        [trained, resumed].each { _1.fit(X, [1, 0], shuffle: false, verbose: 0) }
      end

      assert_equal trained.optimizer.variables.map(&:value), resumed.optimizer.variables.map(&:value), optimizer
    end
  end

  def test_optimizers_take_float64
    %i[adadelta adagrad adamax ftrl lamb lion nadam].each do |name|
      ends = %i[float double].map do |dtype|
        Tf::Variable.new([1.0, -2.0], dtype:).tap { Optimizers.get(name).apply([[0.5, 2.0]], [_1]) }
      end

      assert_close(*ends, 1e-5, name)
    end
  end

  def test_bad_settings
    assert_refused(/beta_1 must be above 0/) { Optimizers::Lion.new(beta_1: 0) }
    assert_refused(/learning_rate_power must be/) { Optimizers::Ftrl.new(learning_rate_power: 0.5) }
    assert_refused(/axis must be an Integer/) { Losses::Dice.new(axis: [1.5]) }
    assert_refused(/ignore_class/, Tf::UnimplementedError) do
      Losses::SparseCategoricalFocalCrossentropy.new(ignore_class: 0)
    end
  end

  def test_bad_labels
    assert_refused(/takes labels from 0 to 1/) { fit(:dice, 2, [[0, 255], [0, 0]]) }
    assert_refused(/takes labels from 0 to 1/) { fit(:binary_focal_crossentropy, 1, [1, 2]) }
    assert_refused(/use the sparse form/) { fit(:categorical_focal_crossentropy, 3, [1, 2]) }
    assert_refused(/always 0 for one class/) { fit(:categorical_focal_crossentropy, 1, [1, 0]) }
    assert_refused(/has 2 classes/) { fit(:sparse_categorical_focal_crossentropy, 2, [1, 2]) }
    assert_refused(/alpha has 3 weights/) { Losses::CategoricalFocalCrossentropy.new([1, 2, 3]).call(X, X) }
  end

  def test_a_saturated_prediction_has_a_finite_focal_gradient
    loss = Losses::BinaryFocalCrossentropy.new(gamma: 0.5, from_logits: true)

    assert_close [[0.0, 0.5]], gradient_of(Tf.constant([[90.0, 90.0]])) { loss.call([[1, 0]], _1) }
  end

  private

  def model(units, activation) = Keras::Sequential.new([Keras::Input([2]), Keras::Layers::Dense.new(units, activation)])
  def checkpoint(model) = Tf::Train::Checkpoint.new(model:, optimizer: model.optimizer)
  def fit(loss, units, labels) = model(units, :sigmoid).compile(loss:).fit(X, labels, verbose: 0)
end
