# frozen_string_literal: true

# Single ops, conversions, a traced function and a tape.
module Rows
  def self.small(size) = Tf::Random.uniform([4 * size])

  def self.tape_step(variables, images, labels)
    w1, b1, w2, b2 = variables
    tape = Tf::GradientTape.new
    loss = tape.record do
      logits = Tf.matmul(Tf::NN.relu(Tf.matmul(images, w1) + b1), w2) + b2
      Tf.reduce_mean(Tf::NN.sparse_softmax_cross_entropy_with_logits(labels, logits))
    end
    variables.zip(tape.gradient(loss, variables)) { |variable, gradient| variable.assign_sub(gradient * 0.01) }
  end

  row(:add, "a + b, 4 floats", 2.5) { |size| [small(size), small(size)].then { |a, b| -> { a + b } } }

  row(:add_function, "Tf.add(a, b), 4 floats", 2.5) do |size|
    [small(size), small(size)].then { |a, b| -> { Tf.add(a, b) } }
  end

  row(:scale, "t * 2", 2.5) { |size| small(size).then { |t| -> { t * 2 } } }
  row(:index, "t[i], 100 x 4", 2.5) { |size| Tf::Random.uniform([100, 4 * size]).then { |t| -> { t[7] } } }

  row(:constant, "Tf.constant of 4 floats", 2.5) do |size|
    Array.new(4 * size) { rand }.then { |values| -> { Tf.constant(values) } }
  end

  row(:tensordot, "a dot product of 384 floats, as a Float", 2.5) do |size|
    [small(96 * size), small(96 * size)].then { |a, b| -> { Tf.tensordot(a, b, 1).to_f } }
  end

  row(:dot, "the same as (a * b).sum", 2.5) do |size|
    [small(96 * size), small(96 * size)].then { |a, b| -> { (a * b).sum.to_f } }
  end

  row(:kernel, "Tf.tanh, a kernel on 4 floats", 2.5) { |size| small(size).then { |t| -> { Tf.tanh(t) } } }

  row(:matmul, "matmul, 1024 x 1024", 1) do |size|
    [size, 1].map { Tf::Random.uniform([1024 * _1, 1024]) }.then { |a, b| -> { Tf.matmul(a, b) } }
  end

  row(:from_array, "1,000,000 Floats to a tensor", 1.5) do |size|
    Array.new(1_000_000 * size) { rand }.then { |values| -> { Tf.constant(values) } }
  end

  row(:to_array, "1,000,000 floats to an Array", 3) do |size|
    Tf::Random.uniform([1_000_000 * size]).then { |t| -> { t.to_a } }
  end

  row(:function, "a traced function of three ops", 3) do |size|
    function = Tf.function { |x| Tf.tanh((x * x) + x) }
    small(size).then { |x| -> { function.call(x) } }
  end

  row(:three_ops, "the same three ops, eagerly", 2.5) { |size| small(size).then { |x| -> { Tf.tanh((x * x) + x) } } }

  row(:tape_step, "an eager tape step, 784-128-10, batch 32", 2) do |size|
    variables = [[784, 128], [128], [128, 10], [10]].map { Tf::Variable.new(Tf::Random.normal(_1, stddev: 0.05)) }
    batch = [Tf::Random.uniform([32 * size, 784]), Tf::Random.uniform([32 * size], maxval: 10, dtype: :int32)]
    -> { tape_step(variables, *batch) }
  end
end
