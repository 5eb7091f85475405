# frozen_string_literal: true

module TensorFlow
  # Python's tf.nn.
  module NN
    extend Functions::Namespace

    functions do
      %w[activations losses normalization layout convolutions transposed_convolutions pooling embedding]
        .each { |file| require_relative "nn/#{file}" }
    end

    forward :Math, :in_top_k, :l2_normalize, :sigmoid, :softplus, :tanh, :top_k, :zero_fraction
    forward :NN, lrn: :local_response_normalization, swish: :silu
    forward :Tf, :space_to_batch
  end
end
