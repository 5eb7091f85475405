# frozen_string_literal: true

module TensorFlow
  module Keras
    # Penalties on weights or outputs, which training adds to the loss. Any lambda from a tensor to a scalar is one.
    module Regularizers
      extend Catalog

      # What the built-in ones share.
      class Regularizer
        include Configurable

        def initialize(*arguments, **options) = configure(arguments, options)

        private

        def setting(name, value) = number(name, value || 0, 0..)
      end

      # The sum of absolute values.
      class L1 < Regularizer
        settings l1: 0.01
        def call(x) = Math.reduce_sum(Math.abs(x)) * l1
      end

      # The sum of squares.
      class L2 < Regularizer
        settings l2: 0.01
        def call(x) = Math.reduce_sum(Math.square(x)) * l2
      end

      # Both.
      class L1L2 < Regularizer
        settings l1: 0.0, l2: 0.0
        def call(x) = L1.new(l1).call(x) + L2.new(l2).call(x)
      end

      def self.abstract = %i[Regularizer]
      private_class_method :abstract
    end
  end
end
