# frozen_string_literal: true

require_relative "ragged_tensor"

module TensorFlow
  # Functions that make and change a {RaggedTensor}, as in Python's `tf.ragged`.
  module Ragged
    extend Functions::Namespace

    functions { require_relative "ragged/values" }
  end
end
