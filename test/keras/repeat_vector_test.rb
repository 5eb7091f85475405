# frozen_string_literal: true

require "test_helper"
require_relative "../support/checked_calls"

class KerasRepeatVectorTest < Minitest::Test
  include CheckedCalls

  Keras = Tf::Keras

  def test_it_repeats_each_sample
    layer = checked(Keras::Layers::RepeatVector, :new, 2)

    assert_equal [[[1], [1]], [[5], [5]]], checked(layer, :call, [[1], [5]]).value
    assert_refused(/must be \[batch, features\]/) { layer.call([1, 5]) }
  end

  def test_a_keras_file_holds_it
    model = Keras::Sequential.new([Keras::Input([1]), Keras::Layers::RepeatVector.new(3)])
    loaded = Dir.mktmpdir { |folder| Keras.load_model(model.save("#{folder}/m.keras")) }

    assert_equal [[[7], [7], [7]]], loaded.predict([[7]]).value
  end
end
