# frozen_string_literal: true

# ruby -Ilib -Itest test/reference/mnist.rb FOLDER_WITH_THE_FOUR_MNIST_FILES

MNIST = ARGV.shift or abort "Usage: ruby -Ilib -Itest #{$PROGRAM_NAME} FOLDER_WITH_THE_FOUR_MNIST_FILES"

require "test_helper"

# The figures are Python TensorFlow's for the same model, with the batches in file order.
class MnistTest < Minitest::Test
  LOSSES = {1 => 2.302585, 2 => 1.989754, 10 => 1.152593, 100 => 0.271767, 1000 => 0.383867}.freeze
  ACCURACY = 91.74

  def test_softmax_regression_follows_python
    output, errors, status = run_command(RbConfig.ruby, "-I#{ROOT}/lib", "#{ROOT}/examples/mnist_softmax.rb", MNIST)

    assert_predicate status, :success?, errors
    LOSSES.each { |step, loss| assert_in_delta loss, Float(output[/^step +#{step} +loss (\S+)/, 1]), 1e-3 }
    assert_in_delta ACCURACY, Float(output[/^Test accuracy: ([\d.]+)%/, 1]), 0.2
  end
end
