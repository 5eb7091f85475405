# frozen_string_literal: true

module TensorFlow
  module Keras
    # First values for weights. Any lambda from a shape to values is an initializer too.
    module Initializers
      # An initializer, from a name or a config. A lambda or nil is given back as it is.
      #
      # @example
      #   Tf::Keras::Initializers.get(:ones).call([2]) # => [1.0, 1.0]
      def self.get(identifier) = Catalog.new(self).get(identifier)

      # @api private
      # The initializer for a weight whose numbers of inputs and outputs are `fans`, whatever its
      # shape suggests.
      def self.with_fans(initializer, fans)
        return initializer unless initializer.is_a?(FanScaled)

        ->(shape) { Tf.reshape(initializer.call(fans), shape) }
      end

      # What the built-in ones share. A subclass defines `values(shape)`.
      class Initializer
        include Configurable
        extend Constructible

        Declaration.write(self) { unlisted }

        # A built-in subclass passes its settings on to this.
        def initialize(**settings) = State.configure(self, settings)

        # A tensor of first values. With a seed, each call gives the same ones.
        def call(shape, dtype: :float) = Tf.cast(values(shape), dtype)
      end

      Catalog.require_folder("initializers")
    end
  end
end
