# frozen_string_literal: true

module TensorFlow
  # Reading and writing checkpoints and model files.
  module Formats
  end
  private_constant :Formats
end
