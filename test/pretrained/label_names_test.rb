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
end
