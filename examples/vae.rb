# frozen_string_literal: true

# A variational autoencoder with its own train_step. It learns to draw handwritten digits from four numbers.

require "tensorflow"
require_relative "digits_data"

Keras = Tf::Keras

# Encodes an image as a Gaussian over codes, and decodes a code as the logits of the pixels.
class VAE < Keras::Model
  CODE_SIZE = 4

  def initialize
    super()
    @encoder = two_layers(2 * CODE_SIZE)
    @decoder = two_layers(64)
    @trackers = %w[loss pixel_loss code_loss].map { |name| Keras::Metrics::Mean.new(name:) }
  end

  def draw(codes) = Tf.sigmoid(@decoder.call(codes))

  # The image as the model remembers it.
  def call(images) = draw(encode(images).first)

  def train_step(images)
    tape = Tf::GradientTape.new
    losses = tape.record { losses_for(images) }
    optimizer.apply(tape.gradient(losses.first, trainable_weights), trainable_weights)
    track(losses)
  end

  def test_step(images) = track(losses_for(images))

  private

  def two_layers(outputs)
    Keras::Sequential.new([Keras::Layers::Dense.new(128, activation: :relu), Keras::Layers::Dense.new(outputs)])
  end

  def encode(images) = Tf.split(@encoder.call(images), 2, axis: 1)

  def losses_for(images)
    mean, log_variance = encode(images)
    codes = mean + (Tf.exp(log_variance / 2) * Tf::Random.normal(Tf.shape(mean)))
    pixel_loss = Tf::NN.sigmoid_cross_entropy_with_logits(images, @decoder.call(codes)).sum(axis: 1).mean
    # How far the codes are from a standard Gaussian, which is where new ones are drawn from.
    code_loss = (Tf.square(mean) + Tf.exp(log_variance) - log_variance - 1).sum(axis: 1).mean / 2
    [pixel_loss + code_loss, pixel_loss, code_loss]
  end

  def track(losses) = @trackers.zip(losses).to_h { |tracker, loss| [tracker.name, tracker.call(loss)] }
end

Tf::Random.set_seed(1)
(images,), (test_images,) = DigitsData.load
vae = VAE.new.compile(optimizer: Keras::Optimizers::Adam.new(0.005))
vae.fit(images, epochs: 30, validation_data: [test_images])

DigitsData.show(vae.draw(Tf::Random.normal([4, VAE::CODE_SIZE])), ["drawn"] * 4)
errors = [vae.predict(test_images), images.mean(axis: 0)].map { |guess| Tf.square(guess - test_images).mean.to_f }
puts format("Held-out error: %.0f%% of that of the mean image", 100 * errors.first / errors.last)
