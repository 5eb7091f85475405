# frozen_string_literal: true

module TensorFlow
  # Python's tf.io.
  module IO
    extend Functions::Namespace

    functions { %w[files encodings images].each { |file| require_relative "io/#{file}" } }
  end
end
