# frozen_string_literal: true

module TensorFlow
  # The one path that every op takes, and the vocabulary that functions are written in.
  module Dispatch
  end
  private_constant :Dispatch
end
