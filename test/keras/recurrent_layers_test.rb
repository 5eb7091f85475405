# frozen_string_literal: true

require "test_helper"
require_relative "../support/checked_calls"

# Recurrent layers, their cells, and the wrappers over steps.
class KerasRecurrentLayersTest < Minitest::Test
  include CheckedCalls

  Keras = Tf::Keras
  Layers = Keras::Layers

  # A cell around other layers, whose output is wider than its state.
  class Projected < Keras::Layer
    def initialize
      super
      @inner = Layers::GRUCell.new(2, dropout: 0.5)
      @dense = Layers::Dense.new(3)
    end

    def state_size = 2
    def output_size = 3
    def call(inputs, states) = @inner.call(inputs, states).then { |output, state| [@dense.call(output), state] }
  end

  File.foreach("#{ROOT}/test/fixtures/keras/recurrent_layers.jsonl").with_index do |line, index|
    record = JSON.parse(line)
    define_method(:"test_recorded_#{index}_#{record["subject"]["class_name"]}") do
      layer = recorded_layer(record)
      x = wave(record["shape"], 0)
      options = recorded_options(record)

      assert_each_close record["outputs"] + record["gradients"], with_gradients(layer, x, options)
      assert_close record["again"], [checked(layer, :call, x, **options)].flatten.first, 1e-4
      assert_equal layer.get_config, layer.class.from_config(JSON.parse(layer.get_config.to_json)).get_config
      # Its statistics are those of each step only where the steps are known.
      next if line.include?("BatchNormalization")

      layer.reset_state if layer.respond_to?(:reset_state)
      traced = with_open_steps(x) { |steps| with_gradients(layer, steps, options) }

      assert_each_close record["outputs"] + record["gradients"], traced
    end
  end

  def test_a_model_trains_and_is_saved_copied_and_exported
    model = mixed_model.compile(optimizer: :sgd, loss: :mse)
    x = wave([2, 2, 3, 1], 0)
    losses = model.fit(x, [[1], [1]], epochs: 3, verbose: 0).history["loss"]
    other = wave([1, 3, 3, 1], 1)
    wanted = model.call(other)

    assert_operator losses.last, :<, losses.first
    assert_close wanted, model.dup.call(other)
    Dir.mktmpdir do |folder|
      assert_close wanted, Keras.load_model(model.save("#{folder}/m.keras")).call(other)
      assert_close wanted, Tf.load_model(model.export("#{folder}/m")).predict(other)[:output_0]
    end
  end

  def test_a_stateful_model_goes_on_until_it_is_reset
    layer = Layers::SimpleRNN.new(1, nil, kernel_initializer: :ones, recurrent_initializer: :ones, stateful: true)
    model = Keras::Sequential.new([Keras::Input([2, 1], batch_size: 2), layer])
    x = Tf.ones([4, 2, 1], dtype: :float)

    assert_equal [[2], [2], [4], [4]], model.predict(x, batch_size: 2).value
    assert_equal [[[[4], [4]]], 3], [checked(layer, :states).map(&:value), model.weights.size]
    checked layer, :reset_state

    assert_in_delta 10, model.compile(optimizer: Keras::Optimizers::SGD.new(0.0), loss: :mse)
                             .fit(x, Tf.zeros([4, 1]), batch_size: 2, verbose: 0).history["loss"].first
    assert_refused(/only batches of 2/) { model.call(Tf.ones([1, 2, 1])) }
    Dir.mktmpdir do |folder|
      assert_equal [[2], [2]], Keras.load_model(model.save("#{folder}/m.keras")).call(x[0..1]).value
      assert_equal [[6], [6]], Tf.load_model(model.export("#{folder}/m")).predict(x[0..1])[:output_0].value
    end
  end

  def test_all_steps_drop_the_same_features
    options = {kernel_initializer: :ones, recurrent_initializer: :zeros, dropout: 0.5, seed: 1}
    cell = Layers::SimpleRNNCell.new(1, nil, **options)
    x = Tf.ones([16, 3, 4], dtype: :float)
    [Layers::SimpleRNN.new(1, nil, return_sequences: true, **options), Layers::RNN.new([cell], true)].each do |layer|
      [layer.call(x, training: true), with_open_steps(x) { layer.call(_1, training: true) }].each do |y|
        assert_equal [1], y.value.map { _1.uniq.size }.uniq
        assert_operator y.value.uniq.size, :>, 1
      end
      assert_equal [4], layer.call(x).value.flatten.uniq
    end
  end

  def test_a_cell_of_ones_own
    layer = Layers::Bidirectional.new(Layers::RNN.new(Projected.new, return_sequences: true))
    x = wave([2, 3, 2], 0)

    assert_close layer.call(x), with_open_steps(x) { layer.call(_1) }
    assert_equal [[2, 3, 6], 10], [layer.call(x).shape, layer.weights.size]
    assert_equal layer.weights.map(&:shape), with_open_steps(x) { with_gradients(layer, _1, {}) }.drop(2).map(&:shape)
  end

  def test_the_two_directions_have_their_own_weights
    layer = Layers::Bidirectional.new(Layers::RNN.new(Layers::GRUCell.new(2)), trainable: false)
    layer.build([nil, nil, 2])

    refute_equal layer.forward_layer.cell.kernel.value, layer.backward_layer.cell.kernel.value
    assert_equal [6, []], [layer.weights.size, layer.trainable_weights]
  end

  def test_only_a_sequence_of_outputs_has_a_mask
    mask = Tf.constant([[true]])
    both = Layers::GRU.new(1, return_sequences: true, return_state: true)

    assert_nil Layers::LSTM.new(1).compute_mask(nil, mask)
    assert_equal [mask, nil], both.compute_mask(nil, [mask, nil])
    assert_equal [mask, mask, nil, nil], Layers::Bidirectional.new(both, nil).compute_mask(nil, mask)
  end

  def test_refusals
    x = Tf.ones([1, 2, 2])
    backward = Layers::GRU.new(1, go_backwards: true)

    assert_refused(/the mask must be \[batch, steps\]/) { Layers::GRU.new(1).call(x, mask: [[true]]) }
    assert_refused(/needs a known batch size/) { Layers::GRU.new(1, stateful: true).call(Keras::Input([2, 2])) }
    assert_refused(/cell must be a layer whose state_size/) { Layers::RNN.new(Layers::Dense.new(1)) }
    assert_refused(/needs 2 tensors, got 1/) { Layers::LSTMCell.new(2).call(x[0], [x[0]]) }
    assert_refused(/layer must be a recurrent layer/) { Layers::Bidirectional.new(Layers::Dense.new(1)) }
    assert_refused(/go_backwards/) { Layers::Bidirectional.new(backward) }
    assert_refused(/outputs of one size/) do
      Layers::Bidirectional.new(Layers::GRU.new(2), :sum, backward_layer: backward).call(x)
    end
    assert_refused(/cannot both be above 1/) { Layers::ConvLSTM1D.new(1, 2, 2, dilation_rate: 2) }
    assert_refused(/needs a known shape/) { Layers::ConvLSTM1D.new(1, 2).call(Keras::Input([2, nil, 1])) }
  end

  private

  def wave(shape, phase) = Tf.reshape(Array.new(shape.reduce(1, :*)) { Math.sin((_1 * 1.7) + phase) }, shape)
  def wave_like(y) = Tf.reshape(Tf.sin((Tf.range(Tf.size(y)).cast(:float) * 1.7) + 1), Tf.shape(y))

  # One encoder is in two wrappers.
  def mixed_model
    input = Keras::Input([nil, 3, 1])
    frames = Layers::ConvLSTM1D.new(1, 2, return_sequences: true, dropout: 0.01, seed: 1).call(input)
    encoder = Keras::Sequential.new([Layers::Flatten.new, Layers::Dense.new(2)])
    steps = Layers::Add.new.call(Array.new(2) { Layers::TimeDistributed.new(encoder).call(frames) })
    steps = Layers::Bidirectional.new(Layers::SimpleRNN.new(1, return_sequences: true)).call(steps)
    Keras::Model.new(input, Layers::RNN.new([Layers::SimpleRNNCell.new(2), Layers::SimpleRNNCell.new(1)]).call(steps))
  end

  def recorded_layer(record)
    layer = Layers.get(record["subject"])
    layer.build(record["shape"])
    layer.trainable_weights.each_with_index { |weight, place| weight.assign(wave(weight.shape, 2 + place)) }
    layer
  end

  def recorded_options(record)
    state = record["state"]&.each_with_index&.map { |size, place| wave([record["shape"].first, size], 5 + place) }
    {mask: record["mask"], initial_state: state}.compact
  end

  # The outputs, and then the gradients of a weighted sum of them.
  def with_gradients(layer, x, options)
    tape = Tf::GradientTape.new
    outputs = nil
    total = tape.record do
      tape.watch(x)
      outputs = [layer.call(x, training: true, **options)].flatten
      outputs.map { |y| (y * wave_like(y)).sum }.reduce(:+)
    end
    outputs + tape.gradient(total, [x, *layer.trainable_weights])
  end

  def with_open_steps(x, &)
    Tf.function(input_signature: [Tf::TensorSpec.new([nil, nil, *x.shape.drop(2)], :float)], &).call(x)
  end

  def assert_each_close(expected, actual)
    assert_equal expected.size, actual.size
    expected.zip(actual) { |wanted, found| assert_close wanted, found, 1e-4 }
  end
end
