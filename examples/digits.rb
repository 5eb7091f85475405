# frozen_string_literal: true

require "tensorflow"
require "tmpdir"
require_relative "digits_data"

Layers = Tf::Keras::Layers
Tf::Random.set_seed(1)
(images, labels), (test_images, test_labels) = DigitsData.load

model = Tf::Keras::Sequential.new([Tf::Keras::Input([64]), Layers::Dense.new(128, activation: :relu),
                                   Layers::Dropout.new(0.2), Layers::Dense.new(10, activation: :softmax)])
model.compile(optimizer: :adam, loss: :sparse_categorical_crossentropy, metrics: [:accuracy])
model.fit(images, labels, epochs: 20)

Dir.mktmpdir do |folder|
  model.export("#{folder}/digits")
  guesses = Tf.load_model("#{folder}/digits").predict(test_images)[:output_0].argmax(axis: 1, output_type: :int32)
  puts format("Held-out accuracy: %.1f%%", guesses.eq(test_labels).cast(:float).mean.to_f * 100)
  DigitsData.show(test_images[...4], guesses[...4].to_a.map { |digit| "says #{digit}" })
end
