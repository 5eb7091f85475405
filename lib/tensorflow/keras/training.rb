# frozen_string_literal: true

module TensorFlow
  module Keras
    # What stands behind a model's `compile`, `fit`, `evaluate` and `predict`.
    module Training
    end
    private_constant :Training
  end
end
