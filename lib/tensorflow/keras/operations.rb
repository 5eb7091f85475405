# frozen_string_literal: true

module TensorFlow
  module Keras
    # What is behind Ops: the dtypes of their results, and their nodes in models and files.
    module Operations
    end
    private_constant :Operations
  end
end
