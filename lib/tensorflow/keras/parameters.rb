# frozen_string_literal: true

module TensorFlow
  module Keras
    # Reads the parameters of a method that a program has written.
    module Parameters
      # The names of those of these kinds, such as :req, in order. One without a name gives nil.
      def self.names(method, *kinds)
        method.parameters.select { |kind, _| kinds.include?(kind) }.map { |_, name| name }
      end
    end
    private_constant :Parameters
  end
end
