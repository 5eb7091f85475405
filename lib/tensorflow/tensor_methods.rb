# frozen_string_literal: true

module TensorFlow
  # The methods that tensors and variables share, one module for each topic.
  module TensorMethods
    # What `inspect` gives. Its code loads at the first use, so that `require` stays quick.
    def self.describe(tensor, title)
      Loading.library(File.expand_path("tensor_methods/inspector", __dir__))
      Inspector.new(tensor).describe(title)
    end
  end
  private_constant :TensorMethods
end
