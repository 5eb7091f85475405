# frozen_string_literal: true

module TensorFlow
  # Python's tf.strings.
  module Strings
    extend Functions::Namespace

    functions { %w[text unicode].each { |file| require_relative "strings/#{file}" } }
  end
end
