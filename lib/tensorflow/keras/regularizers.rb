# frozen_string_literal: true

module TensorFlow
  module Keras
    # Penalties on weights or outputs, which training adds to the loss. Any lambda from a tensor to
    # a scalar is one too.
    module Regularizers
      # A regularizer, from a name or a config. A lambda or nil is given back as it is.
      def self.get(identifier) = Catalog.new(self).get(identifier)

      # What the built-in ones share. A subclass defines `call(x)`.
      class Regularizer
        include Configurable
        extend Constructible

        Declaration.write(self) { unlisted }

        # A built-in subclass passes its settings on to this.
        def initialize(**settings) = State.configure(self, settings)
      end

      # The sum of absolute values, times a factor.
      #
      # @example
      #   Tf::Keras::Regularizers::L1.new(0.5).call([-1.0, 3.0]) # => 2.0
      class L1 < Regularizer
        Declaration.write(self) { settings l1: :factor }

        def initialize(l1: 0.01, **options) = super

        # The factor.
        def l1 = State.of(self)[:l1]

        # The penalty on x, as a scalar.
        def call(x) = Math.reduce_sum(Math.abs(x)) * l1
      end

      # The sum of squares, times a factor.
      #
      # @example
      #   Tf::Keras::Regularizers::L2.new(0.5).call([-1.0, 3.0]) # => 5.0
      class L2 < Regularizer
        Declaration.write(self) { settings l2: :factor }

        def initialize(l2: 0.01, **options) = super

        # The factor.
        def l2 = State.of(self)[:l2]

        # The penalty on x, as a scalar.
        def call(x) = Math.reduce_sum(Math.square(x)) * l2
      end

      # The sum of L1 and L2.
      class L1L2 < Regularizer
        Declaration.write(self) { settings l1: :factor, l2: :factor }

        def initialize(l1: 0.0, l2: 0.0, **options) = super

        # The factor for the absolute values.
        def l1 = State.of(self)[:l1]

        # The factor for the squares.
        def l2 = State.of(self)[:l2]

        # The penalty on x, as a scalar.
        def call(x) = L1.new(l1).call(x) + L2.new(l2).call(x)
      end
    end
  end
end
