# frozen_string_literal: true

module TensorFlow
  # Python's tf.math.
  module Math
    extend Functions::Namespace

    functions do
      %w[unary binary reductions statistics segments special].each { |file| require_relative "math/#{file}" }
    end

    forward :NN, :log_softmax, :softmax, :softsign
    forward :Math, mod: :floormod
  end
end
