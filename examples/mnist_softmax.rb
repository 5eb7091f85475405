# frozen_string_literal: true

# Softmax regression on MNIST, built as a graph and run in a session.
#
#   ruby -Ilib examples/mnist_softmax.rb FOLDER_WITH_THE_FOUR_MNIST_FILES

require "tensorflow"

folder = ARGV.first or abort "Usage: ruby #{$PROGRAM_NAME} FOLDER_WITH_THE_FOUR_MNIST_FILES"
data = Tf::Keras::Datasets::MNIST.load_data(path: folder)
(train_images, train_labels), (test_images, test_labels) = data.map do |images, labels|
  [images.reshape([-1, 784]).cast(:float) / 255, Tf.one_hot(labels, 10)]
end

graph = Tf::Graph.new
x, truth, loss, train, accuracy = graph.as_default do
  x = Tf.placeholder(:float, [nil, 784], name: "x")
  truth = Tf.placeholder(:float, [nil, 10], name: "truth")
  w = Tf::Variable.new(Tf.zeros([784, 10], dtype: :float), name: "w")
  b = Tf::Variable.new(Tf.zeros([10], dtype: :float), name: "b")

  y = Tf::NN.softmax(Tf.add(Tf.matmul(x, w), b), name: "y")
  loss = Tf.reduce_mean(-Tf.reduce_sum(truth * Tf::Math.log(y), axis: 1), name: "cross_entropy")
  correct = Tf.equal(Tf.argmax(y, axis: 1), Tf.argmax(truth, axis: 1))
  optimizer = Tf::Train::GradientDescentOptimizer.new(0.5)
  [x, truth, loss, optimizer.minimize(loss), Tf.reduce_mean(Tf.cast(correct, :float))]
end

session = Tf::Session.new(graph)
(1..1000).each do |step|
  first = (step - 1) * 100 % train_images.shape.first
  batch = first...(first + 100)
  _, value = session.run([train, loss], feed: {x => train_images[batch], truth => train_labels[batch]})
  next unless [1, 2, 10].include?(step) || (step % 100).zero?

  puts format("step %<step>4d  loss %<loss>.6f", step:, loss: value.to_f)
end
puts format("Test accuracy: %.2f%%", session.run(accuracy, feed: {x => test_images, truth => test_labels}).to_f * 100)
