# frozen_string_literal: true

require "test_helper"

# Layers on which the sweep met a crash, a hang or an error of Ruby's own.
class OddSettingsTest < Minitest::Test
  Layers = Tf::Keras::Layers

  def test_the_gradient_of_a_strided_filter_that_is_larger_than_its_input
    messages = in_child(<<~RUBY)
      layers = Tf::Keras::Layers
      {layers::Conv1D => [1], layers::Conv2D => [6, 1], layers::Conv3D => [6, 6, 1]}.map do |kind, sizes|
        layer = kind.new(2, 2, strides: 3)
        tape = Tf::GradientTape.new
        result = tape.record { layer.call(Tf.ones([2, *sizes, 3], dtype: :float)) }
        tape.gradient(result, layer.weights) rescue $!.message
      end
    RUBY

    assert_equal 3, messages.grep(/smaller than the filter/).size
  end

  def test_an_empty_batch_still_has_a_gradient
    layer = Layers::Conv2D.new(1, 1, strides: 2, use_bias: false)
    tape = Tf::GradientTape.new
    result = tape.record { layer.call(ones(0, 4, 4, 1)) }

    assert_equal [[[[0.0]]]], tape.gradient(result, layer.weights).first.value
  end

  def test_counts_that_would_fill_the_memory_with_a_list
    assert_refused(/size must be at most 65536/) { Layers::UpSampling1D.new(2**62) }
    assert_refused(/size must be at most 65536/) { Layers::UpSampling3D.new([1, 1, 2**62]) }
    assert_refused(/ngrams must be at most 65536/) { Layers::TextVectorization.new(ngrams: 2**62) }
    assert_refused(/num_oov_indices must be/) { Layers::StringLookup.new(num_oov_indices: 2**62) }
    assert_refused(/too far above/) { Layers::AdaptiveMaxPooling1D.new(2**62).call(ones(1, 3, 1)) }
  end

  def test_shapes_that_lack_something
    assert_refused(/-1 for whatever is left/) { Layers::Reshape.new([nil, 2]).call(ones(1, 4)) }
    assert_refused(/no features/) { Layers::GroupedQueryAttention.new(2, 2, 1).call(ones(1, 1, 0), ones(1, 1, 0)) }
    assert_refused(/cannot make a scalar/) { Layers::PReLU.new(alpha_initializer: :orthogonal).call(ones(3)) }
  end

  private

  def ones(*shape) = Tf.ones(shape, dtype: :float)
end
