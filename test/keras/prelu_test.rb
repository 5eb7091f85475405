# frozen_string_literal: true

require "test_helper"
require_relative "../support/checked_calls"

class KerasPReLUTest < Minitest::Test
  include CheckedCalls

  Keras = Tf::Keras
  PReLU = Keras::Layers::PReLU

  def test_it_scales_what_is_negative
    layer = checked(PReLU, :new)

    assert_equal [[0, 3]], checked(layer, :call, [[-2, 3]]).value
    checked(layer, :alpha).assign([0.5, 0.5])

    assert_equal [[-1, 3]], layer.call([[-2, 3]]).value
  end

  def test_it_shares_slopes_along_axes
    layer = checked(PReLU, :new, shared_axes: [1, 2])
    layer.call(Tf.ones([1, 2, 3, 4]))

    assert_equal [1, 1, 4], layer.alpha.shape
    assert_refused(/shared_axes/) { PReLU.new(shared_axes: 0) }
    assert_refused(/shared_axes/) { PReLU.new(shared_axes: 2).call([[1]]) }
  end

  def test_it_takes_settings_in_the_order_of_keras
    assert_equal [1], checked(PReLU, :new, "zeros", nil, nil, 1).shared_axes
  end

  def test_it_learns_the_slope
    model = Keras::Sequential.new([Keras::Input([1]), PReLU.new])
    model.compile(optimizer: Keras::Optimizers::SGD.new(learning_rate: 0.1), loss: "mse")
    model.fit([[-2.0], [-1.0], [1.0]], [[-0.5], [-0.25], [1.0]], epochs: 40, verbose: 0)

    assert_in_delta 0.25, model.layers.last.alpha.value.first, 1e-3
  end

  def test_a_keras_file_holds_it
    model = Keras::Sequential.new([Keras::Input([2, 1]), PReLU.new("ones", shared_axes: 1)])
    model.layers.last.alpha.assign([[0.5]])
    loaded = Dir.mktmpdir { |folder| Keras.load_model(model.save("#{folder}/m.keras")) }

    assert_equal [[[-2], [7]]], loaded.predict([[[-4], [7]]]).value
  end
end
