# frozen_string_literal: true

require_relative "margins"

module TensorFlow
  module Keras
    module Layers
      # What ZeroPadding1D, ZeroPadding2D and ZeroPadding3D share.
      class ZeroPadding < Layer
        Declaration.write(self) do
          settings padding: Margins.method(:pairs)
          fixed data_format: "channels_last"
          suits_xla
        end

        # `padding:` is one count for all sides, one for each axis, or a pair for each axis. For a
        # sequence it is one count or one pair.
        def initialize(padding: 1, **options) = super

        # The counts, as `[before, after]` for a sequence, and otherwise such a pair for each axis.
        def padding = State.of(self)[:padding]

        # Adds the zeros.
        def call(inputs) = Tf.pad(inputs, [[0, 0], *Margins.by_axis(padding), [0, 0]])
      end
      private_constant :ZeroPadding

      # Puts steps of zeros around `[batch, steps, channels]`.
      #
      # @example
      #   Tf::Keras::Layers::ZeroPadding1D.new([2, 0]).call([[[7]]]) # => [[[0], [0], [7]]]
      class ZeroPadding1D < ZeroPadding
        Declaration.write(self) do
          settings padding: Margins.method(:pair)
          input_rank 3, "[batch, steps, channels]"
        end
      end

      # Puts rows and columns of zeros around `[batch, height, width, channels]`.
      #
      # @example
      #   layer = Tf::Keras::Layers::ZeroPadding2D.new([1, 2])
      #   layer.call(Tf.ones([1, 4, 4, 3])).shape # => [1, 6, 8, 3]
      class ZeroPadding2D < ZeroPadding
        Declaration.write(self) { input_rank 4, "[batch, height, width, channels]" }
      end

      # Puts zeros around `[batch, depth, height, width, channels]`.
      class ZeroPadding3D < ZeroPadding
        Declaration.write(self) { input_rank 5, "[batch, depth, height, width, channels]" }
      end
    end
  end
end
