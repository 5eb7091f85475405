# frozen_string_literal: true

# Single training steps of Keras, with Adam, at batch 32.
module Rows
  # Each call takes the next of the `inputs`.
  def self.training_step(model, inputs, **options)
    loss = Tf::Keras::Losses::SparseCategoricalCrossentropy.new(from_logits: true)
    model.compile(optimizer: :adam, loss:, **options)
    labels = Tf::Random.uniform([inputs.first.shape.first], maxval: 10, dtype: :int32)
    turn = 0
    -> { model.train_on_batch(inputs[(turn += 1) % inputs.size], labels) }
  end

  def self.lstm_step(lengths, size)
    layers = Tf::Keras::Layers
    model = Tf::Keras::Sequential.new([Tf::Keras::Input([nil, 32]), layers::LSTM.new(64), layers::Dense.new(10)])
    training_step(model, lengths.map { |length| Tf::Random.uniform([32, length * size, 32]) })
  end

  def self.transformer_block(layers, x)
    attended = layers::MultiHeadAttention.new(4, 16).call(x, x)
    x = layers::LayerNormalization.new.call(x + attended)
    fed = layers::Dense.new(64).call(layers::Dense.new(256, :relu).call(x))
    layers::LayerNormalization.new.call(x + fed)
  end

  row(:lstm_step, "a step of an LSTM, 200 steps, 64 units", 1.5) { |size| lstm_step([200], size) }
  tuned(:lstm_step, "the same; XLA in Keras")
  row(:lstm_lengths, "the same, lengths from 150 to 250 in turn", 1.5) { |size| lstm_step(LENGTHS, size) }

  # Every length once, long and short ones mixed.
  LENGTHS = Array.new(101) { |turn| 150 + (turn * 37 % 101) }.freeze

  row(:convnet_step, "a step of a small convnet", 1) do |size|
    layers = convnet(Tf::Keras::Layers, [32, 64])[..-2]
    model = Tf::Keras::Sequential.new([Tf::Keras::Input([28, 28, 1]), *layers, Tf::Keras::Layers::Dense.new(10)])
    training_step(model, [Tf::Random.uniform([32 * size, 28, 28, 1])])
  end

  def self.transformer_step(size, **options)
    layers = Tf::Keras::Layers
    tokens = Tf::Keras::Input([64], dtype: :int32)
    x = 2.times.reduce(layers::Embedding.new(1000, 64).call(tokens)) { |before, _| transformer_block(layers, before) }
    logits = layers::Dense.new(10).call(layers::GlobalAveragePooling1D.new.call(x))
    batch = Tf::Random.uniform([32 * size, 64], maxval: 1000, dtype: :int32)
    training_step(Tf::Keras::Model.new(tokens, logits), [batch], **options)
  end

  row(:transformer_step, "a step of a 2-layer transformer, 64 tokens", 1) { transformer_step(_1) }
  row(:transformer_xla, "the same, with jit_compile", 1) { transformer_step(_1, jit_compile: true) }
end
