# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # What the layers that pool over a sliding window share.
      class Pooling < Layer
        Declaration.write(self) do
          settings pool_size: :sizes, strides: :sizes, padding: %w[valid same]
          fixed data_format: "channels_last"
          suits_xla
        end

        # A size is one Integer, or one for each spatial axis.
        def initialize(pool_size: 2, strides: nil, padding: "valid", **options) = super

        # The window's size along each spatial axis.
        def pool_size = State.of(self)[:pool_size]

        # How far the window moves along each spatial axis, or nil for its own size.
        def strides = State.of(self)[:strides]

        # `"valid"` for none, or `"same"` to keep the input's size at stride 1.
        def padding = State.of(self)[:padding]
      end
      private_constant :Pooling

      # What the ranks of max pooling share.
      class MaxPooling < Pooling
        # Gives the largest value in each window.
        def call(inputs)
          NN.pool(Backend.floats(inputs), pool_size, :max, strides: strides || pool_size, padding:)
        end
      end
      private_constant :MaxPooling

      # What the ranks of average pooling share.
      class AveragePooling < Pooling
        # Gives the mean of each window.
        def call(inputs)
          NN.pool(Backend.floats(inputs), pool_size, :avg, strides: strides || pool_size, padding:)
        end
      end
      private_constant :AveragePooling

      # The largest value in each window of `[batch, steps, channels]`.
      #
      # @example
      #   Tf::Keras::Layers::MaxPooling1D.new.call([[[1], [4], [3], [2]]]) # => [[[4.0], [3.0]]]
      class MaxPooling1D < MaxPooling
        Declaration.write(self) { input_rank 3, "[batch, steps, channels]" }
      end

      # The largest value in each window of `[batch, height, width, channels]`.
      class MaxPooling2D < MaxPooling
        Declaration.write(self) { input_rank 4, "[batch, height, width, channels]" }
      end

      # The largest value in each window of `[batch, depth, height, width, channels]`.
      class MaxPooling3D < MaxPooling
        Declaration.write(self) { input_rank 5, "[batch, depth, height, width, channels]" }
      end

      # The mean of each window of `[batch, steps, channels]`.
      class AveragePooling1D < AveragePooling
        Declaration.write(self) { input_rank 3, "[batch, steps, channels]" }
      end

      # The mean of each window of `[batch, height, width, channels]`.
      class AveragePooling2D < AveragePooling
        Declaration.write(self) { input_rank 4, "[batch, height, width, channels]" }
      end

      # The mean of each window of `[batch, depth, height, width, channels]`.
      class AveragePooling3D < AveragePooling
        Declaration.write(self) { input_rank 5, "[batch, depth, height, width, channels]" }
      end

      # Another name for MaxPooling1D.
      MaxPool1D = MaxPooling1D
      # Another name for MaxPooling2D.
      MaxPool2D = MaxPooling2D
      # Another name for MaxPooling3D.
      MaxPool3D = MaxPooling3D
      # Another name for AveragePooling1D.
      AvgPool1D = AveragePooling1D
      # Another name for AveragePooling2D.
      AvgPool2D = AveragePooling2D
      # Another name for AveragePooling3D.
      AvgPool3D = AveragePooling3D
    end
  end
end
