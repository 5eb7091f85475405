# frozen_string_literal: true

module TensorFlow
  # The methods that tensors and variables share, one module for each topic.
  module TensorMethods
  end
  private_constant :TensorMethods
end
