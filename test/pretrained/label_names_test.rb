# frozen_string_literal: true

require "test_helper"
require_relative "../support/tiny_text_model"

class PretrainedLabelNamesTest < Minitest::Test
  include TinyTextModel::Helpers

  def test_names_as_labels_keep_the_order_of_the_head
    Tf::Keras::Utils.set_random_seed(1)
    model = Tf::Pretrained.load(write, labels: %w[yes no])
    loss = Tf::Keras::Losses::SparseCategoricalCrossentropy.new(from_logits: true)
    model.keras.compile(optimizer: Tf::Keras::Optimizers::Adam.new(learning_rate: 0.02), loss:, jit_compile: false)
    model.keras.fit(model.preprocess(%w[good bad] * 8), %w[yes no] * 8, epochs: 40, verbose: 0)

    assert_equal %w[yes no], model.classify(%w[good bad], top: 1).flatten.map { _1[:label] }
    assert_refused(/must be one of .*got "maybe"/) { model.keras.fit(model.preprocess("good"), %w[maybe], verbose: 0) }
  end

  def test_a_classifier_evaluates_names_before_any_training
    model = Tf::Pretrained.load(write, labels: %w[yes no])
    model.keras.compile(loss: Tf::Keras::Losses::SparseCategoricalCrossentropy.new(from_logits: true))
    named, numbered = [%w[no no], [1, 1]].map { model.keras.evaluate(model.preprocess(%w[good bad]), _1, verbose: 0) }

    assert_equal numbered, named
  end

  def test_a_keras_file_keeps_the_order_before_any_training
    model = Tf::Pretrained.load(write, labels: %w[yes no])
    loaded = Tf::Keras.load_model(model.keras.save("#{@root}/untrained.keras"))
    loaded.compile(loss: Tf::Keras::Losses::SparseCategoricalCrossentropy.new(from_logits: true), run_eagerly: true)
    loaded.fit(model.preprocess(%w[good bad]), %w[yes no], verbose: 0)

    assert_equal %w[yes no], loaded.classes
  end

  def test_weights_for_another_order_are_refused
    folder = write
    saved, same, swapped = [%w[yes no], %w[yes no], %w[no yes]].map { Tf::Pretrained.load(folder, labels: _1).keras }
    path = saved.save("#{@root}/untrained.keras")
    before = swapped.get_weights

    assert_equal saved.get_weights, same.load_weights(path).get_weights
    assert_refused(/for the classes \["yes", "no"\].*\["no", "yes"\]/) { swapped.load_weights(path) }
    assert_equal before, swapped.get_weights
  end

  def test_the_order_goes_with_the_head_into_another_model
    model = Tf::Pretrained.load(write, labels: %w[yes no])
    classes = [Tf::Keras::Layers::Softmax.new, Tf::Keras::Layers::Dense.new(2, activation: :softmax)].map do |last|
      outer = Tf::Keras::Model.new(inputs: model.keras.input, outputs: last.call(model.keras.output))
      outer.compile(optimizer: :adam, loss: :sparse_categorical_crossentropy, run_eagerly: true)
      outer.fit(model.preprocess(%w[good bad]), %w[yes no], verbose: 0)
      outer.classes
    end

    assert_equal [%w[yes no], %w[no yes]], classes
  end
end
