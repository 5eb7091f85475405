# frozen_string_literal: true

module TensorFlow
  VERSION = "0.3.0"
end
