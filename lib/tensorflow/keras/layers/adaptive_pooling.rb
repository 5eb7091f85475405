# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # What the layers that pool to a given size share. Along an axis of `n` positions that
      # becomes `m`, window `i` runs from `i * n / m` rounded down to `(i + 1) * n / m` rounded up.
      class AdaptivePooling < Layer
        Declaration.write(self) do
          settings output_size: :counts
          fixed data_format: "channels_last"
          needs_known_length
        end

        # `output_size` is one Integer, or one for each spatial axis.
        def initialize(output_size, **options)
          super(output_size:, **options)
        end

        # The result's size along each spatial axis.
        def output_size = State.of(self)[:output_size]

        # Pools one axis after the other, which gives the same as pooling whole boxes.
        module Windows
          class << self
            def pool(inputs, type, counts)
              x = Backend.floats(inputs)
              unless Dispatch::Shapes.known?(x.shape&.slice(1..-2))
                Backend.invalid!("the input's spatial sizes must be known, got #{x.shape.inspect}")
              end

              counts.each.with_index(1) { |count, axis| x = pool_axis(x, type, axis, count) }
              x
            end

            private

            def pool_axis(x, type, axis, count)
              size = x.shape[axis]
              Backend.invalid!("the input is empty along axis #{axis}") if size.zero?
              return pool_evenly(x, type, axis, size / count) if (size % count).zero?

              if count > [size, Checks::LONGEST_LIST].max
                Backend.invalid!("output_size #{count} is too far above the input's size, #{size}")
              end
              pool_unevenly(x, type, axis, Array.new(count) { |index| window(index, size, count) })
            end

            # The op takes one length of window, so those of each length are laid end to end.
            def pool_unevenly(x, type, axis, windows)
              by_length = windows.group_by(&:size)
              parts = by_length.map do |length, own|
                pool_evenly(Tf.gather(x, own.flatten, axis:), type, axis, length)
              end
              places = by_length.values.flatten(1).each_with_index.to_h
              Tf.gather(Tf.concat(parts, axis), windows.map { |own| places[own] }, axis:)
            end

            def window(index, size, count)
              first = Rational(index * size, count).floor
              (first...Rational((index + 1) * size, count).ceil).to_a
            end

            def pool_evenly(x, type, axis, length)
              shape = (1..(x.num_dims - 2)).map { |own| own == axis ? length : 1 }
              NN.pool(x, shape, type, strides: shape)
            end
          end
        end
        private_constant :Windows
      end
      private_constant :AdaptivePooling

      # What the ranks of adaptive max pooling share.
      class AdaptiveMaxPooling < AdaptivePooling
        # Gives the largest value in each window. The input's spatial sizes must be known.
        def call(inputs) = Windows.pool(inputs, :max, output_size)
      end
      private_constant :AdaptiveMaxPooling

      # What the ranks of adaptive average pooling share.
      class AdaptiveAveragePooling < AdaptivePooling
        # Gives the mean of each window. The input's spatial sizes must be known.
        def call(inputs) = Windows.pool(inputs, :avg, output_size)
      end
      private_constant :AdaptiveAveragePooling

      # Takes `[batch, steps, channels]` to a given size, by the maxima of windows.
      #
      # @example
      #   layer = Tf::Keras::Layers::AdaptiveMaxPooling1D.new(2)
      #   layer.call([[[2], [4], [6]]]) # => [[[4.0], [6.0]]]
      class AdaptiveMaxPooling1D < AdaptiveMaxPooling
        Declaration.write(self) { input_rank 3, "[batch, steps, channels]" }
      end

      # Takes `[batch, height, width, channels]` to a given size, by the maxima of windows.
      class AdaptiveMaxPooling2D < AdaptiveMaxPooling
        Declaration.write(self) { input_rank 4, "[batch, height, width, channels]" }
      end

      # Takes `[batch, depth, height, width, channels]` to a given size, by the maxima of windows.
      class AdaptiveMaxPooling3D < AdaptiveMaxPooling
        Declaration.write(self) { input_rank 5, "[batch, depth, height, width, channels]" }
      end

      # Takes `[batch, steps, channels]` to a given size, by the means of windows.
      #
      # @example
      #   layer = Tf::Keras::Layers::AdaptiveAveragePooling1D.new(2)
      #   layer.call([[[2], [4], [6]]]) # => [[[3.0], [5.0]]]
      class AdaptiveAveragePooling1D < AdaptiveAveragePooling
        Declaration.write(self) { input_rank 3, "[batch, steps, channels]" }
      end

      # Takes `[batch, height, width, channels]` to a given size, by the means of windows.
      class AdaptiveAveragePooling2D < AdaptiveAveragePooling
        Declaration.write(self) { input_rank 4, "[batch, height, width, channels]" }
      end

      # Takes `[batch, depth, height, width, channels]` to a given size, by the means of windows.
      class AdaptiveAveragePooling3D < AdaptiveAveragePooling
        Declaration.write(self) { input_rank 5, "[batch, depth, height, width, channels]" }
      end
    end
  end
end
