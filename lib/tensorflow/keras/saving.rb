# frozen_string_literal: true

module TensorFlow
  module Keras
    # Reading and writing .keras and .weights.h5 files, and reading legacy .h5 files.
    module Saving
    end
    private_constant :Saving
  end
end
