# frozen_string_literal: true

# ruby -Ilib -Itest test/reference/mnist.rb FOLDER_WITH_THE_FOUR_MNIST_FILES

MNIST = ARGV.shift or abort "Usage: ruby -Ilib -Itest #{$PROGRAM_NAME} FOLDER_WITH_THE_FOUR_MNIST_FILES"

require "test_helper"

# The losses are Python TensorFlow's for the same model, with the batches in file order.
class MnistTest < Minitest::Test
  LOSSES = {1 => 2.302585, 2 => 1.989754, 10 => 1.152593, 100 => 0.271767, 1000 => 0.383867}.freeze
  ACCURACY = 91.74

  def test_softmax_regression_follows_python
    output, errors, status = run_command(RbConfig.ruby, "-I#{ROOT}/lib", "#{ROOT}/examples/mnist_softmax.rb", MNIST)

    assert_predicate status, :success?, errors
    LOSSES.each { |step, loss| assert_in_delta loss, Float(output[/^step +#{step} +loss (\S+)/, 1]), 1e-3 }
    assert_in_delta ACCURACY, Float(output[/^Test accuracy: ([\d.]+)%/, 1]), 0.2
  end

  def test_a_dense_model
    assert_accuracy(0.973, epochs: 5) do |layers|
      [layers::Flatten.new, layers::Dense.new(128, :relu), layers::Dropout.new(0.2), layers::Dense.new(10, :softmax)]
    end
  end

  def test_a_convnet
    assert_accuracy(0.985, epochs: 3) do |layers|
      blocks = [16, 32].flat_map { [layers::Conv2D.new(_1, 5, activation: :relu), layers::MaxPooling2D.new] }
      [*blocks, layers::Flatten.new, layers::Dropout.new(0.2), layers::Dense.new(10, :softmax)]
    end
  end

  private

  def assert_accuracy(least, epochs:)
    Tf::Random.set_seed(1)
    training, testing = Tf::Keras::Datasets::MNIST.load_data(path: MNIST).map do |images, labels|
      [images[:ellipsis, nil].cast(:float) / 255, labels]
    end
    model = Tf::Keras::Sequential.new(yield(Tf::Keras::Layers))
    model.compile(optimizer: :adam, loss: :sparse_categorical_crossentropy, metrics: [:accuracy])
    model.fit(*training, epochs:, verbose: 0)

    assert_operator model.evaluate(*testing).last, :>=, least
  end
end
