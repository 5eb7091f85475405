# frozen_string_literal: true

module TensorFlow
  module Keras
    # Making a layer's weights once, and whole or not at all.
    module Building
    end
    private_constant :Building
  end
end
