# frozen_string_literal: true

module TensorFlow
  module Pretrained
    # Each builds one family of networks as a plain Keras model, through a Wiring.
    module Architectures
    end
    private_constant :Architectures
  end
end
