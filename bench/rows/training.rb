# frozen_string_literal: true

# Epochs of Keras's `fit` at batch 32, on random images of MNIST's size.
module Rows
  def self.epoch(samples, **options)
    model = Tf::Keras::Sequential.new([Tf::Keras::Input([28, 28, 1]), *yield(Tf::Keras::Layers)])
    model.compile(optimizer: :adam, loss: :sparse_categorical_crossentropy, metrics: [:accuracy])
    data = [Tf::Random.uniform([samples, 28, 28, 1]), Tf::Random.uniform([samples], maxval: 10, dtype: :int32)]
    -> { model.fit(*data, verbose: 0, **options) }
  end

  def self.convnet(layers, filters)
    blocks = filters.flat_map { |count| [layers::Conv2D.new(count, 3, activation: :relu), layers::MaxPooling2D.new] }
    [*blocks, layers::Flatten.new, layers::Dense.new(10, :softmax)]
  end

  # A model with a table of a million rows, and samples of 20 ids for it.
  def self.big_embedding(samples)
    layers = Tf::Keras::Layers
    model = Tf::Keras::Sequential.new([Tf::Keras::Input([20], dtype: :int32), layers::Embedding.new(1_000_000, 64),
                                       layers::GlobalAveragePooling1D.new, layers::Dense.new(1)])
    model.compile(optimizer: :sgd, loss: :mse)
    [model, Tf::Random.uniform([samples, 20], maxval: 1_000_000, dtype: :int32), Tf::Random.uniform([samples, 1])]
  end

  row(:embedding_step, "an SGD step, a 1,000,000 x 64 Embedding", 10) do |size|
    model, *data = big_embedding(32 * size)
    -> { model.train_on_batch(*data) }
  end

  tuned(:embedding_step, "the same; XLA in Keras")

  row(:embedding_steps, "100 such steps in fit (Keras: XLA, 100 at once)", 10) do |size|
    model, *data = big_embedding(3200 * size)
    -> { model.fit(*data, verbose: 0) }
  end

  row(:dense_epoch, "an epoch of 60,000, 784-128-10, Adam", 3) do |size|
    epoch(60_000 * size) do |layers|
      [layers::Flatten.new, layers::Dense.new(128, :relu), layers::Dropout.new(0.2), layers::Dense.new(10, :softmax)]
    end
  end

  tuned(:dense_epoch, "the same; 125 steps at once in Keras")

  row(:convnet_epoch, "an epoch of 3,200, a small convnet", 1) { |size| epoch(3200 * size) { convnet(_1, [16, 32]) } }
  tuned(:convnet_epoch, "the same; 100 steps at once in Keras")
end
