# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # What UpSampling1D, UpSampling2D and UpSampling3D share.
      class UpSampling < Layer
        Declaration.write(self) do
          settings size: :small_counts
          fixed data_format: "channels_last"
        end

        # `size:` is one Integer, or for images and volumes also one for each spatial axis.
        def initialize(size: 2, **options) = super

        # The factor by which each spatial axis grows. For a sequence it is one Integer.
        def size = State.of(self)[:size]

        # Repeats each position along each spatial axis.
        def call(inputs)
          Array(size).each.with_index(1).reduce(inputs) do |x, (factor, axis)|
            shape = Backend.dims(x).dup
            shape[axis] *= factor
            Tf.reshape(Tf.stack([x] * factor, axis: axis + 1), shape)
          end
        end
      end
      private_constant :UpSampling

      # Repeats each step of `[batch, steps, channels]`.
      #
      # @example
      #   Tf::Keras::Layers::UpSampling1D.new.call([[[1], [2]]]) # => [[[1], [1], [2], [2]]]
      class UpSampling1D < UpSampling
        Declaration.write(self) do
          settings size: :small_count
          input_rank 3, "[batch, steps, channels]"
        end
      end

      # Enlarges `[batch, height, width, channels]` by whole factors.
      #
      # @example
      #   layer = Tf::Keras::Layers::UpSampling2D.new([1, 2], interpolation: :bilinear)
      #   layer.call([[[[0], [4]]]]) # => [[[[0.0], [1.0], [3.0], [4.0]]]]
      class UpSampling2D < UpSampling
        Declaration.write(self) do
          keyword_settings interpolation: %w[nearest bilinear bicubic area lanczos3 lanczos5
                                             gaussian mitchellcubic]
          input_rank 4, "[batch, height, width, channels]"
        end

        # `size:` is one Integer, or one for each spatial axis.
        def initialize(size: 2, interpolation: "nearest", **options) = super

        # How new pixels get their values: a method of {Image.resize}. Keras 3 lacks `"gaussian"`
        # and `"mitchellcubic"`, which Keras 2 has.
        def interpolation = State.of(self)[:interpolation]

        # Gives floats, except that `"nearest"` keeps the dtype.
        def call(inputs)
          return super if interpolation == "nearest"

          batch, *sizes, channels = Backend.dims(inputs)
          enlarged = sizes.zip(size).map { |own, factor| own * factor }
          images = Image.resize(inputs, enlarged, method: interpolation)
          Backend.with_dims(images, [batch, *enlarged, channels])
        end
      end

      # Repeats each position of `[batch, depth, height, width, channels]`.
      class UpSampling3D < UpSampling
        Declaration.write(self) { input_rank 5, "[batch, depth, height, width, channels]" }
      end
    end
  end
end
