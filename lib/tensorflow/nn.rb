# frozen_string_literal: true

module TensorFlow
  # Python's tf.nn.
  module NN
    extend Functions::Namespace

    functions do
      require_relative "nn/activations"
      require_relative "nn/losses"
      require_relative "nn/normalization"
      require_relative "nn/layout"
      require_relative "nn/convolutions"
      require_relative "nn/transposed_convolutions"
      require_relative "nn/pooling"
      require_relative "nn/embedding"
      require_relative "nn/aliases"
    end
  end
end
