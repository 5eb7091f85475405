# frozen_string_literal: true

module TensorFlow
  # Tensors as plain data, for Marshal, YAML and jobs.
  module Serialization
  end
  private_constant :Serialization
end
