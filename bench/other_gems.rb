# frozen_string_literal: true

# Some of the rows in Numo or in Torch.rb, whichever the argument names. Answers as gem_side.rb does.

require_relative "harness"

require ARGV.first
random = ->(*shape) { defined?(Torch) ? Torch.rand(*shape) : Numo::SFloat.new(*shape).rand }
a, b, table, matrix = [[4], [4], [100, 4], [1024, 1024]].map { |shape| random.call(*shape) }
rows = {"add" => -> { a + b }, "scale" => -> { a * 2 }, "index" => -> { table[7, true] }}

def torch_step(weights, images, labels)
  w1, b1, w2, b2 = weights
  Torch::NN::F.cross_entropy(Torch.relu(images.matmul(w1) + b1).matmul(w2) + b2, labels).backward
  Torch.no_grad { weights.each { |weight| weight.sub!(weight.grad * 0.01) } }
  weights.each { |weight| weight.grad = nil }
end

if defined?(Torch)
  weights = [[784, 128], [128], [128, 10], [10]].map { |shape| (Torch.randn(*shape) * 0.05).requires_grad! }
  batch = [Torch.rand(32, 784), Torch.randint(10, [32], dtype: :int64)]
  rows.update("index" => -> { table[7] }, "matmul" => -> { matrix.matmul(matrix) },
              "tape_step" => -> { torch_step(weights, *batch) })
end

Harness.serve { |key, count| rows.key?(key) ? Harness.time(count, &rows[key]) : 0 }
