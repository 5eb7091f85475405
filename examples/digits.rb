# frozen_string_literal: true

# Trains a 64-64-10 network on small handwritten digits, and tests it on digits that it has not seen.

require "tensorflow"
require "zlib"

Tf::Random.set_seed(1)

rows = Zlib::GzipReader.open(File.join(__dir__, "digits.csv.gz")) do |csv|
  csv.map { |line| line.split(",").map(&:to_i) }
end
data = Tf::Random.shuffle(rows)
images = data[true, ...64].cast(:float) / 16
labels = data[true, 64]
held_out = 360

weights = [[64, 64], [64, 10]].map { |shape| Tf::Variable.new(Tf::Random.normal(shape, stddev: 0.15)) }
biases = [64, 10].map { |size| Tf::Variable.new(Tf.zeros([size], dtype: :float)) }
model = ->(x) { Tf::NN.relu(x.matmul(weights[0]) + biases[0]).matmul(weights[1]) + biases[1] }

puts "Training on #{rows.size - held_out} digits with TensorFlow #{Tf.library_version}"
(1..20).each do |epoch|
  losses = Tf::Random.shuffle(Tf.range(held_out, rows.size)).to_a.each_slice(32).map do |batch|
    tape = Tf::GradientTape.new
    loss = tape.record do
      Tf::NN.sparse_softmax_cross_entropy_with_logits(labels[batch], model.call(images[batch])).mean
    end
    variables = weights + biases
    variables.zip(tape.gradient(loss, variables)) { |variable, gradient| variable.assign_sub(gradient * 0.2) }
    loss.to_f
  end
  puts format("epoch %<epoch>2d  loss %<loss>.4f", epoch:, loss: losses.sum / losses.size) if epoch == 1 || epoch.even?
end

predictions = model.call(images[...held_out]).argmax(axis: 1, output_type: :int32)
accuracy = predictions.eq(labels[...held_out]).cast(:float).mean.to_f
puts format("\nHeld-out accuracy: %<percent>.1f%% of %<held_out>d digits\n\n", percent: accuracy * 100, held_out:)

images[...4].reshape([4, 8, 8]).transpose([1, 0, 2]).value.each do |line|
  puts line.map { |pixels| pixels.map { |ink| ' .+#@'[(ink * 4).round] * 2 }.join }.join("    ").rstrip
end
puts Array.new(4) { |at| "says #{predictions[at].to_i}, is #{labels[at].to_i}".center(16) }.join("    ").rstrip
