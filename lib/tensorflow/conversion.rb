# frozen_string_literal: true

require_relative "conversion/command"
require_relative "conversion/optimizer"

module TensorFlow
  # Turns SavedModels and Keras models into Lite ones, for `Lite.convert` and `optimize:`.
  module Conversion
  end
  private_constant :Conversion
end
