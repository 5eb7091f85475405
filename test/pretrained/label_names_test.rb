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
