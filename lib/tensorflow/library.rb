# frozen_string_literal: true

module TensorFlow
  # Finding and fetching the TensorFlow and LiteRT libraries.
  module Library
  end
  private_constant :Library
end
