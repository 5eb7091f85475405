# frozen_string_literal: true

module TensorFlow
  # Functions of string tensors, as in Python's `tf.strings`.
  #
  # An element of a string tensor is a run of bytes, with no encoding of its own. Most functions
  # work on each element, and count bytes unless you ask for characters. Those that split give a
  # {RaggedTensor} for several strings.
  #
  # @example
  #   Tf::Strings.length(Tf::Strings.split("to be or not")) # => [2, 2, 2, 3]
  module Strings
    extend Functions::Namespace

    functions do
      require_relative "strings/text"
      require_relative "strings/hashing"
      require_relative "strings/joining"
      require_relative "strings/splitting"
      require_relative "strings/unicode"
    end
  end
end
