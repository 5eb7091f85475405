# frozen_string_literal: true

module TensorFlow
  # The engines behind `Model#predict`, one for each format.
  module Serving
  end
  private_constant :Serving
end
