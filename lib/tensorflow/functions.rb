# frozen_string_literal: true

module TensorFlow
  # What the public namespaces of functions, such as Math, are made with.
  module Functions
  end
  private_constant :Functions
end
