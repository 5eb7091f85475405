# frozen_string_literal: true

module TensorFlow
  # Paths, folder locks, and writes that happen whole or not at all.
  module Files
  end
  private_constant :Files
end
