# frozen_string_literal: true

module TensorFlow
  module Tracking
    # Default names for modules.
    module Names
      # As Keras names things: `Conv2D` is conv2d, and `ReLU` is re_lu. An anonymous class takes the
      # name of the class that it comes from.
      def self.snake_case(klass)
        klass = klass.superclass until klass.name
        words(klass.name.split("::").last)
      end

      # The same for a class's name alone.
      def self.words(name)
        name.gsub(/(.)([A-Z][a-z]+)/, '\1_\2').gsub(/([a-z])([A-Z])/, '\1_\2').downcase
      end
    end
  end
end
