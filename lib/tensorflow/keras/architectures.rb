# frozen_string_literal: true

module TensorFlow
  module Keras
    # The code that wires each family of Applications.
    module Architectures
      Catalog.require_folder("architectures")
    end
    private_constant :Architectures
  end
end
