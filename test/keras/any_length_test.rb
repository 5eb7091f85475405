# frozen_string_literal: true

require "test_helper"

# The fused LSTM beside the same maths in plain ops, and steps that are traced once for all lengths.
class KerasAnyLengthTest < Minitest::Test
  Keras = Tf::Keras
  Layers = Keras::Layers

  def test_the_kernel_agrees_with_plain_ops_on_any_mask_and_options
    random = Random.new(1)
    24.times do |round|
      options = %i[return_sequences go_backwards zero_output_for_mask use_bias].to_h { [_1, random.rand(2).zero?] }
      batch, steps, features, units = Array.new(4) { random.rand(1..5) }
      x = wave([batch, steps, features], round)
      mask = Array.new(batch) { Array.new(steps) { random.rand < round % 4 / 3.0 } } unless round % 5 == 4
      state = Array.new(2) { wave([round.even? ? batch : 1, units], _1) }
      fused, plain = twins(units, features, return_state: true, **options)
      wanted = with_gradients(plain, x, state, mask)

      assert_all_close wanted, with_gradients(fused, x, state, mask)
      assert_all_close wanted, with_open_sizes(x) { with_gradients(fused, _1, state, mask) } if round < 8
    end
  end

  def test_a_large_batch_runs_in_parts
    fused, plain = twins(2, 3, return_sequences: true, return_state: true)
    x = wave([37, 4, 3], 0)
    state = Array.new(2) { wave([37, 2], _1) }
    [nil, wave([37, 4], 1) > 0].each do |mask|
      traced = Tf.function { with_gradients(fused, _1, state, mask) }

      assert_all_close with_gradients(plain, x, state, mask), traced.call(x)
    end
  end

  def test_what_a_masked_step_holds_reaches_no_result_and_no_gradient
    layer, = twins(2, 1)
    results = [0.0, Float::NAN].map do |filler|
      with_gradients(layer, Tf.constant([[[filler], [1.0]]]), [wave([1, 2], 0)] * 2, [[false, true]])
    end

    assert_all_close(*results)
  end

  def test_second_derivatives
    fused, plain = twins(3, 2, return_sequences: true)
    x = wave([2, 4, 2], 0)
    wanted = penalty_gradients(plain, x)

    assert_all_close wanted, penalty_gradients(fused, x)
    assert_all_close wanted, with_open_sizes(x) { penalty_gradients(fused, _1) }
  end

  def test_the_kernel_is_used_for_training_and_stays_out_of_exports_and_xla
    layer, = twins(2, 2)
    x = wave([2, 3, 2], 0)
    state = [wave([2, 2], 1)] * 2
    graph = Tf::Graph.new
    graph.as_default { with_gradients(layer, Tf.placeholder(:float, shape: [2, 3, 2]), state, nil) }
    model = Keras::Sequential.new([Keras::Input([nil, 2]), layer])
    model.predict(x)

    assert_includes graph.operations.map(&:type), :BlockLSTMV2
    traced = Tf.function { with_gradients(layer, _1, state, nil) }

    assert_all_close traced.call(x), Tf.function(jit_compile: true) { traced.call(_1) }.call(x)
    Dir.mktmpdir { |folder| refute_includes File.binread("#{model.export("#{folder}/m")}/saved_model.pb"), "BlockLSTM" }
  end

  def test_xla_trains_on_a_long_sequence
    plain, compiled = in_child(<<~RUBY)
      [false, true].map do |jit_compile|
        Tf::Keras::Utils.set_random_seed(1)
        layers = [Tf::Keras::Layers::LSTM.new(2, return_sequences: true), Tf::Keras::Layers::GRU.new(1)]
        model = Tf::Keras::Sequential.new([Tf::Keras::Input([nil, 1]), *layers])
        model.compile(optimizer: :sgd, loss: :mse, jit_compile:)
        Array.new(2) { model.train_on_batch(Tf.sin(Tf.range(200.0)).reshape([1, 200, 1]), [[1.0]]) }
      end
    RUBY

    plain.zip(compiled) { |expected, loss| assert_in_delta expected, loss, 1e-5 }
  end

  def test_a_wrong_width_is_named
    layer, = twins(2, 4)

    assert_refused(/the input must have 4 on its last axis, got 5/) { layer.call(wave([1, 3, 5], 0)) }
    assert_refused(/initial_state must have 2 on its last axis, got 3/) do
      layer.call(wave([1, 3, 4], 0), initial_state: [wave([1, 3], 0)] * 2)
    end
  end

  def test_no_samples_and_no_steps
    model = Keras::Sequential.new([Keras::Input([nil, 2]), Layers::LSTM.new(3)])
    empty = Tf.zeros([0, 4, 2], dtype: :float)

    assert_equal [0, 3], model.call(empty).shape
    assert_equal [0, 3], model.layers.last.call(empty, mask: Tf.zeros([0, 4], dtype: :bool)).shape
    20.times do
      gradients = with_gradients(model.layers.last, empty, [Tf.zeros([0, 3], dtype: :float)] * 2, nil)

      assert_equal [0], gradients.flat_map { _1.to_a.flatten }.uniq
    end
    [model, Keras::Sequential.new([Keras::Input([nil, 2]), Layers::GRU.new(3)])].each do |own|
      assert_refused(/at least one step/) { own.predict(Tf.zeros([1, 0, 2], dtype: :float)) }
    end
  end

  def test_an_input_of_any_length_is_traced_once
    [Layers::LSTM, Layers::GRU, Layers::SimpleRNN].each do |kind|
      layers = [Keras::Input([nil]), Layers::Embedding.new(5, 2, mask_zero: true), kind.new(2), Layers::Dense.new(1)]

      assert_equal 1, traces_in_training(layers) { [[1], [0]] }
    end
  end

  def test_a_length_that_the_model_does_not_declare_is_left_open_once_it_varies
    recurrent = Layers::Bidirectional.new(Layers::GRU.new(2, return_sequences: true))
    layers = [Layers::Embedding.new(5, 2), recurrent, Layers::TimeDistributed.new(Layers::Dense.new(1))]

    assert_equal 2, traces_in_training(layers) { |x| x.cast(:float) }
  end

  def test_layers_that_may_need_the_length_get_a_trace_for_each
    [Layers::Lambda.new(->(x) { x / x.shape[1] }), Layers::TimeDistributed.new(Layers::BatchNormalization.new),
     Layers::AdaptiveAveragePooling1D.new(1)].each do |layer|
      assert_equal 4, traces_in_training([Layers::Embedding.new(5, 2), layer, Layers::LSTM.new(1)]) { [[1], [0]] }
    end
  end

  private

  def wave(shape, phase) = Tf.reshape(Array.new(shape.reduce(1, :*)) { Math.sin((_1 * 1.7) + phase) }, shape)

  # An activation that is a lambda keeps the second layer off the kernel.
  def twins(units, features, **options)
    [:tanh, ->(x) { Tf.tanh(x) }].map do |activation|
      layer = Layers::LSTM.new(units, activation:, **options)
      layer.build([nil, nil, features])
      layer.weights.each_with_index { |weight, place| weight.assign(wave(weight.shape, place)) }
      layer
    end
  end

  def with_gradients(layer, x, initial_state, mask)
    tape = Tf::GradientTape.new
    tape.watch([x, initial_state])
    outputs = tape.record { [layer.call(x, initial_state:, mask:)].flatten }
    total = tape.record { outputs.map { |y| Tf.sin(y + 1).sum }.reduce(:+) }
    outputs + tape.gradient(total, [x, *initial_state, *layer.weights])
  end

  def penalty_gradients(layer, x)
    outer, inner = Array.new(2) { Tf::GradientTape.new.tap { |tape| tape.watch(x) } }
    penalty = outer.record { Tf.square(inner.gradient(inner.record { Tf.square(layer.call(x)).sum }, x)).sum }
    outer.gradient(penalty, [x, *layer.weights])
  end

  def with_open_sizes(x, &) = Tf.function(input_signature: [Tf::TensorSpec.new([nil, nil, x.shape.last])], &).call(x)

  # Trains on four lengths, with the labels that the block gives, beside a copy that runs eagerly.
  def traces_in_training(layers)
    model = Keras::Sequential.new(layers)
    batches = [3, 5, 1, 4].map { |length| Tf.reshape(Tf.range(2 * length) % 5, [2, length]) }
    model.call(batches.first)
    eager = model.dup.compile(optimizer: :sgd, loss: :mse, run_eagerly: true)
    model.compile(optimizer: :sgd, loss: :mse, metrics: [:mae])
    batches.each { |x| [model, eager].each { |own| own.train_on_batch(x, yield(x)) } }

    assert_all_close eager.get_weights, model.get_weights
    Keras.const_get(:State).of(model).trainer.train_step(nil, 1).trace_count
  end

  def assert_all_close(expected, actual)
    assert_equal expected.map(&:shape), actual.map(&:shape)
    expected.zip(actual) { |wanted, found| assert_close wanted, found, 1e-4 }
  end
end
