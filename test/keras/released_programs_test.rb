# frozen_string_literal: true

require "test_helper"

# Programs for version 1 whose names or calls come close to those of later features.
class KerasReleasedProgramsTest < Minitest::Test
  Keras = Tf::Keras
  Layers = Keras::Layers

  def test_an_input_may_be_named_mask
    inputs = {ids: Keras::Input([1], name: "ids"), mask: Keras::Input([1], name: "mask")}
    model = Keras::Model.new(inputs:, outputs: inputs[:ids] - inputs[:mask])

    assert_equal [[3]], model.call(ids: [[5.0]], mask: [[2.0]]).value
  end

  def test_an_operator_with_a_whole_batch_is_a_merging_layer
    input = Keras::Input([2])
    [Tf::Variable.new([[2.0, 3]]), Tf.constant([[2.0, 3]])].each do |factors|
      model = Keras::Model.new(input, input * factors)

      assert_kind_of Layers::Multiply, model.layers.last
      assert_equal [[2, 6]], model.call([[1.0, 2]]).value
    end
  end

  def test_convolutions_and_recurrent_layers_do_not_call_a_subclasss_constraint
    {Layers::Conv1D => [1, 1], Layers::GRU => [1]}.each do |base, sizes|
      layer = Class.new(base) { def kernel_constraint = raise("it was called") }.new(*sizes)

      assert_equal 1, layer.call([[[1.0]]]).shape.first
    end
  end

  def test_a_subclass_keeps_the_names_of_later_settings
    {Layers::Dense => [:kernel_constraint, 1], Layers::LSTM => [:stateful, 1], Layers::BatchNormalization => [:renorm],
     Layers::LayerNormalization => [:rms_scaling], Layers::PReLU => [:alpha_constraint]}.each do |base, (name, *size)|
      layer = Class.new(base) { define_method(name) { raise "#{name} was called" } }.new(*size)

      assert_equal 3, layer.call([[[1.0]]] * 3, training: true).shape.first
    end
  end
end
