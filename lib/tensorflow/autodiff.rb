# frozen_string_literal: true

module TensorFlow
  # Reverse-mode differentiation, and the gradient of each op.
  module Autodiff
  end
  private_constant :Autodiff
end
