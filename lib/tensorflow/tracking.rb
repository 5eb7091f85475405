# frozen_string_literal: true

module TensorFlow
  # Finding the variables that a module holds.
  module Tracking
  end
  private_constant :Tracking
end
