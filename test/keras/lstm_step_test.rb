# frozen_string_literal: true

require "test_helper"

# A traced step has the gem's kernel for an LSTM's gradients, and eager training has TensorFlow's.
class KerasLSTMStepTest < Minitest::Test
  Keras = Tf::Keras
  Layers = Keras::Layers

  def test_a_training_step_moves_the_weights_as_eager_training_does
    [[1, 1, 1], [3, 4, 9], [37, 6, 20]].product([true, false]) do |(batch, length, units), mask_zero|
      layers = [Layers::Embedding.new(5, 3, mask_zero:), Layers::LSTM.new(units, return_sequences: true),
                Layers::Bidirectional.new(Layers::LSTM.new(2, use_bias: false))]
      model = Keras::Sequential.new([Keras::Input([nil]), *layers])
      eager = model.dup.compile(optimizer: Keras::Optimizers::SGD.new(50), loss: :mse, run_eagerly: true)
      model.compile(optimizer: Keras::Optimizers::SGD.new(50), loss: :mse)
      x = Tf.reshape(Tf.range(1, (batch * length) + 1) % 5, [batch, length])
      y = Tf.sin(Tf.range(batch * 4.0)).reshape([batch, 4])
      [model, eager].each { |own| own.train_on_batch(x, y) }

      eager.get_weights.zip(model.get_weights) { |wanted, found| assert_close wanted, found, 1e-4 }
    end
  end

  def test_a_training_step_asks_for_the_gems_kernel_up_to_its_limit
    asked = [256, 257].map do |units|
      model = Keras::Sequential.new([Keras::Input([nil, 1]), Layers::LSTM.new(units)])
      builder = nil
      loss = lambda do |_labels, outputs|
        builder = Tf.const_get(:Dispatch)::Scope.current.builder
        outputs.sum(axis: 1)
      end
      model.compile(optimizer: :sgd, loss:).train_on_batch([[[1.0]]], [[0.0]])
      builder.operations.select { _1.hints.own_kernel }.map(&:type)
    end

    assert_equal [[:BlockLSTMGradV2], []], asked
  end
end
