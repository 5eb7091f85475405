# frozen_string_literal: true

# What is timed. peer.py has a function of the same key for each row.
module Rows
  Row = Struct.new(:key, :title, :target, :setup)

  def self.row(key, title, target, &setup) = Row.new(key, title, target, setup)
  def self.four = Tf.constant([1.0, 2.0, 3.0, 4.0])

  def self.network
    shapes = [[784, 128], [128], [128, 10], [10]]
    variables = shapes.map { |shape| Tf::Variable.new(Tf::Random.normal(shape, stddev: 0.05)) }
    [variables, Tf::Random.uniform([32, 784]), Tf::Random.uniform([32], maxval: 10, dtype: :int32)]
  end

  def self.train_step(variables, images, labels)
    w1, b1, w2, b2 = variables
    tape = Tf::GradientTape.new
    loss = tape.record do
      logits = Tf.matmul(Tf::NN.relu(Tf.matmul(images, w1) + b1), w2) + b2
      Tf.reduce_mean(Tf::NN.sparse_softmax_cross_entropy_with_logits(labels, logits))
    end
    variables.zip(tape.gradient(loss, variables)) { |variable, gradient| variable.assign_sub(gradient * 0.01) }
  end

  ALL = [
    row(:add, "a + b, 4 floats", 2.5) { [four, four].then { |a, b| -> { a + b } } },
    row(:add_function, "Tf.add(a, b), 4 floats", 2.5) { [four, four].then { |a, b| -> { Tf.add(a, b) } } },
    row(:scale, "t * 2", 2.5) { four.then { |t| -> { t * 2 } } },
    row(:index, "t[i], 100 x 4", 2.5) { Tf::Random.uniform([100, 4]).then { |t| -> { t[7] } } },
    row(:matmul, "matmul, 1024 x 1024", 1) { Tf::Random.uniform([1024, 1024]).then { |m| -> { Tf.matmul(m, m) } } },
    row(:from_array, "1,000,000 Floats to a tensor", 1.5) do
      Array.new(1_000_000) { rand }.then { |a| -> { Tf.constant(a) } }
    end,
    row(:to_array, "1,000,000 floats to an Array", 3) { Tf::Random.uniform([1_000_000]).then { |t| -> { t.to_a } } },
    row(:function, "a traced function of three ops", 3) do
      function = Tf.function { |x| Tf.tanh((x * x) + x) }
      four.then { |x| -> { function.call(x) } }
    end,
    row(:tape_step, "an eager tape step, 784-128-10, batch 32", 2) do
      network.then { |parts| -> { train_step(*parts) } }
    end
  ].freeze
end
