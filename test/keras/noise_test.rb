# frozen_string_literal: true

require "test_helper"
require_relative "../support/checked_calls"

# The layers that draw random numbers. No recording can hold those, so this checks their distributions.
class KerasNoiseTest < Minitest::Test
  include CheckedCalls

  Layers = Tf::Keras::Layers
  MANY = [200, 200].freeze

  def trained(name, x, *arguments, **options)
    layer = checked(Layers.const_get(name), :new, *arguments, seed: 1, **options)
    input_signature = [Tf::TensorSpec.new([nil] * x.rank, :float)]
    twin = layer.dup
    result = checked(layer, :call, x, training: true)

    assert_equal x, layer.call(x)
    assert_equal result, Tf.function(input_signature:) { |given| twin.call(given, training: true) }.call(x)
    refute_equal result, layer.call(x, training: true)
    result
  end

  def assert_moments(mean, variance, x)
    [mean, variance].zip(Tf::NN.moments(x, [0, 1]).to_a) { |wanted, found| assert_in_delta wanted, found.value, 0.04 }
  end

  # The axes along which some values differ.
  def varying_axes(x) = (0...x.rank).reject { x.max(axis: _1) == x.min(axis: _1) }

  def test_gaussian_noise_and_dropout
    assert_moments 2, 0.25, trained(:GaussianNoise, Tf.fill(MANY, 2.0), 0.5)
    assert_moments 2, 1, trained(:GaussianDropout, Tf.fill(MANY, 2.0), 0.2)
  end

  def test_alpha_dropout_keeps_the_mean_and_the_variance
    assert_moments 0, 1, trained(:AlphaDropout, Tf::Random.normal(MANY, seed: 1), 0.3)
    assert_close [-1.0595, 0.4541], trained(:AlphaDropout, Tf.fill([9, 9], 0.0), 0.3).value.flatten.uniq.sort, 1e-3
    assert_equal [0], varying_axes(trained(:AlphaDropout, Tf.fill([40, 9], 0.0), 0.5, [nil, 1]))
    assert_refused(/noise_shape/) { Layers::AlphaDropout.new(0.5, [1, 1, nil]).call([[1]], training: true) }
  end

  def test_spatial_dropout_drops_whole_channels
    {SpatialDropout1D: 3, SpatialDropout2D: 4, SpatialDropout3D: 5}.each do |name, rank|
      result = trained(name, Tf.fill([6] * rank, 1.0), 0.5)

      assert_equal [[0, rank - 1], [0, 2]], [varying_axes(result), result.value.flatten.uniq.sort]
      assert_refused(/the input must be \[batch/) { Layers.const_get(name).new(0.5).call([[1]]) }
    end
    assert_equal [0, 1], varying_axes(trained(:SpatialDropout2D, Tf.fill([6] * 4, 1.0), 0.5, :channels_first))
  end
end
