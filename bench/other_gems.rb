# frozen_string_literal: true

# The first rows in Numo or in Torch.rb, whichever the argument names. Answers as gem_side.rb does.

require_relative "harness"

require ARGV.first
random = ->(*shape) { defined?(Torch) ? Torch.rand(*shape) : Numo::SFloat.new(*shape).rand }
a, b, table, matrix = [[4], [4], [100, 4], [1024, 1024]].map { |shape| random.call(*shape) }
rows = {"add" => -> { a + b }, "scale" => -> { a * 2 }, "index" => -> { table[7, true] }}
rows.update("index" => -> { table[7] }, "matmul" => -> { matrix.matmul(matrix) }) if defined?(Torch)

Harness.serve { |key, count| rows.key?(key) ? Harness.time(count, &rows[key]) : 0 }
