# frozen_string_literal: true

require_relative "margins"

module TensorFlow
  module Keras
    module Layers
      # What Cropping1D, Cropping2D and Cropping3D share.
      class Cropping < Layer
        Declaration.write(self) do
          settings cropping: Margins.method(:pairs)
          fixed data_format: "channels_last"
          suits_xla
        end

        # `cropping:` is one count for all sides, one for each axis, or a pair for each axis. For a
        # sequence it is one count or one pair.
        def initialize(cropping: 1, **options) = super

        # The counts, as `[before, after]` for a sequence, and otherwise such a pair for each axis.
        def cropping = State.of(self)[:cropping]

        # Gives what is left between the cuts.
        def call(inputs)
          kept = Margins.by_axis(cropping).each_with_index.map do |(before, after), index|
            size = inputs.shape&.at(index + 1)
            if size && size <= before + after
              Backend.invalid!("cropping #{cropping} leaves nothing of shape #{inputs.shape}")
            end

            before..(-after - 1)
          end
          inputs[true, *kept]
        end
      end
      private_constant :Cropping

      # Cuts steps off the start and the end of `[batch, steps, channels]`.
      #
      # @example
      #   Tf::Keras::Layers::Cropping1D.new([1, 0]).call([[[1], [2], [3]]]) # => [[[2], [3]]]
      class Cropping1D < Cropping
        Declaration.write(self) do
          settings cropping: Margins.method(:pair)
          input_rank 3, "[batch, steps, channels]"
        end
      end

      # Cuts rows and columns off the edges of `[batch, height, width, channels]`.
      #
      # @example
      #   layer = Tf::Keras::Layers::Cropping2D.new([[1, 0], [2, 2]])
      #   layer.call(Tf.ones([1, 6, 6, 3])).shape # => [1, 5, 2, 3]
      class Cropping2D < Cropping
        Declaration.write(self) { input_rank 4, "[batch, height, width, channels]" }

        # `cropping:` is one count for all sides, one for each axis, or a pair for each axis. As in
        # Keras, this rank alone cuts nothing by default.
        def initialize(cropping: 0, **options) = super
      end

      # Cuts the edges off `[batch, depth, height, width, channels]`.
      class Cropping3D < Cropping
        Declaration.write(self) { input_rank 5, "[batch, depth, height, width, channels]" }
      end
    end
  end
end
