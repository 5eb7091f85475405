# frozen_string_literal: true

# Some of the rows in Numo or in Torch.rb, whichever the argument names, each in its quickest spelling. Answers as
# gem_side.rb does, and with 0 for a row that it lacks.

require_relative "harness"

def arithmetic_rows(a, b) = {"add" => -> { a + b }, "scale" => -> { a * 2 }}

def numo_rows(values)
  a, b, left, right, table = [[4], [4], [384], [384], [100, 4]].map { |shape| Numo::SFloat.new(*shape).rand }
  arithmetic_rows(a, b).merge(
    "index" => -> { table[7, true] },
    "constant" => -> { Numo::SFloat.cast(values) },
    "tensordot" => -> { left.mulsum(right) },
    "dot" => -> { (left * right).sum }
  )
end

def torch_rows(values)
  a, b, left, right, table, matrix = [[4], [4], [384], [384], [100, 4], [1024, 1024]].map { Torch.rand(*_1) }
  weights = [[784, 128], [128], [128, 10], [10]].map { |shape| (Torch.randn(*shape) * 0.05).requires_grad! }
  batch = [Torch.rand(32, 784), Torch.randint(10, [32], dtype: :int64)]
  arithmetic_rows(a, b).merge(
    "index" => -> { table[7] },
    "constant" => -> { Torch.tensor(values) },
    "tensordot" => -> { left.dot(right).item },
    "dot" => -> { (left * right).sum.item },
    "embedding_steps" => torch_embedding_steps,
    "matmul" => -> { matrix.matmul(matrix) },
    "tape_step" => -> { torch_step(weights, *batch) }
  )
end

def torch_step(weights, images, labels)
  w1, b1, w2, b2 = weights
  Torch::NN::F.cross_entropy(Torch.relu(images.matmul(w1) + b1).matmul(w2) + b2, labels).backward
  Torch.no_grad { weights.each { |weight| weight.sub!(weight.grad * 0.01) } }
  weights.each { |weight| weight.grad = nil }
end

def torch_embedding_steps
  table = Torch::NN::Embedding.new(1_000_000, 64, sparse: true)
  head = Torch::NN::Linear.new(64, 1)
  optimizer = Torch::Optim::SGD.new(table.parameters + head.parameters, lr: 0.01)
  batches = Array.new(100) { [Torch.randint(1_000_000, [32, 20], dtype: :int64), Torch.rand(32, 1)] }
  lambda do
    batches.each do |ids, labels|
      optimizer.zero_grad
      Torch::NN::F.mse_loss(head.call(table.call(ids).mean(1)), labels).backward
      optimizer.step
    end
  end
end

require ARGV.first
values = Array.new(4) { rand }
require_relative "torch_steps" if defined?(Torch)
rows = defined?(Torch) ? torch_rows(values).merge(TorchSteps.rows) : numo_rows(values)
Harness.serve { |key, count| rows.key?(key) ? Harness.time(count, &rows[key]) : 0 }
