# frozen_string_literal: true

module TensorFlow
  # What the gem adds to Rails. Named `Rails`, it would hide the real one after `include Tf`.
  module RailsSupport
  end
  private_constant :RailsSupport
end
