# frozen_string_literal: true

# Trains a 64-64-10 network on small handwritten digits with a gradient tape, and no Keras.

require "tensorflow"
require_relative "digits_data"

Tf::Random.set_seed(1)
training, (test_images, test_labels) = DigitsData.load
batches = Tf::Data::Dataset.from_tensor_slices(training).shuffle(2000).batch(32)

weights = [[64, 64], [64, 10]].map { |shape| Tf::Variable.new(Tf::Random.normal(shape, stddev: 0.15)) }
biases = [64, 10].map { |size| Tf::Variable.new(Tf.zeros([size], dtype: :float)) }
variables = weights + biases
model = ->(x) { Tf::NN.relu(x.matmul(weights[0]) + biases[0]).matmul(weights[1]) + biases[1] }

(1..20).each do |epoch|
  losses = batches.each.map do |images, labels|
    tape = Tf::GradientTape.new
    loss = tape.record { Tf::NN.sparse_softmax_cross_entropy_with_logits(labels, model.call(images)).mean }
    variables.zip(tape.gradient(loss, variables)) { |variable, gradient| variable.assign_sub(gradient * 0.2) }
    loss.to_f
  end
  puts format("epoch %<epoch>2d  loss %<loss>.4f", epoch:, loss: losses.sum / losses.size)
end

accuracy = model.call(test_images).argmax(axis: 1, output_type: :int32).eq(test_labels).cast(:float).mean
puts format("Held-out accuracy: %.1f%%", accuracy.to_f * 100)
