# frozen_string_literal: true

require_relative "augmentation"

module TensorFlow
  module Keras
    module Layers
      # What RandomRotation, RandomTranslation and RandomZoom share.
      class RandomWarp < Augmentation
        Declaration.write(self) do
          keyword_settings fill_mode: %w[reflect wrap constant nearest],
                           interpolation: %w[nearest bilinear], fill_value: :number
        end

        # What lies outside the image: `"reflect"`, `"wrap"`, `"nearest"` or `"constant"`.
        def fill_mode = State.of(self)[:fill_mode]

        # How a point between pixels gets its value: `"nearest"` or `"bilinear"`.
        def interpolation = State.of(self)[:interpolation]

        # The value outside the image, where `fill_mode` is `"constant"`.
        def fill_value = State.of(self)[:fill_value]
      end
      private_constant :RandomWarp

      # Moves the pixels of images by an affine map.
      module Warp
        class << self
          # The block gets the batch, and gives what `resample` takes.
          def apply(layer, inputs, training)
            Images.as_batch(inputs) do |x|
              x = Backend.floats(x)
              training ? resample(layer, x, **yield(x)) : x
            end
          end

          private

          # A new pixel is read from `matrix * pixel - shift`, as [x, y] from the centre.
          # An entry is a number, or a draw with a value for each image.
          def resample(layer, images, matrix: [[1, 0], [0, 1]], shift: [0, 0])
            batch, height, width = Backend.dims(images)
            centre = [width, height].map { |size| (Backend.floats(size) - 1) / 2 }
            rows = matrix.zip(centre, shift).flat_map do |(by_x, by_y), middle, moved|
              [by_x, by_y, middle - (centre[0] * by_x) - (centre[1] * by_y) - moved]
            end
            zeros = Tf.zeros([batch, 1, 1, 1], dtype: :float)
            transforms = Tf.concat([*rows, 0, 0].map { |entry| zeros + entry }, 1)
            project(layer, images, Tf.reshape(transforms, [-1, 8]))
          end

          def project(layer, images, transforms)
            warped = Backend.op(:ImageProjectiveTransformV3, images, transforms,
                                Images.size_of(images), Backend.floats(layer.fill_value),
                                interpolation: layer.interpolation.upcase,
                                fill_mode: layer.fill_mode.upcase)
            Backend.with_dims(warped, images.shape)
          end
        end
      end
      private_constant :Warp

      # While training, turns each image about its centre by a random angle.
      #
      # @example
      #   half_turn = Tf::Keras::Layers::RandomRotation.new([0.5, 0.5], interpolation: :nearest)
      #   half_turn.call([[[1], [2]]]) # => [[[2.0], [1.0]]]
      class RandomRotation < RandomWarp
        Declaration.write(self) do
          settings factor: ->(value, checks) { Factors.bounds(Factors.checked(value, checks)) }
          by_position :factor, :fill_mode, :interpolation, :seed, :fill_value
        end

        # `factor` is two bounds, or a number that stands for itself and its negative.
        def initialize(factor, fill_mode: "reflect", interpolation: "bilinear",
                       seed: nil, fill_value: 0.0, **options)
          super(factor:, fill_mode:, interpolation:, seed:, fill_value:, **options)
        end

        # The bounds of the angle, in whole turns anticlockwise.
        def factor = State.of(self)[:factor]

        # Gives floats.
        def call(inputs, training: true)
          Warp.apply(self, inputs, training) do |x|
            angle = Factors.draw(self, factor, x) * (2 * ::Math::PI)
            cos = Math.cos(angle)
            sin = Math.sin(angle)
            {matrix: [[cos, -sin], [sin, cos]]}
          end
        end
      end

      # While training, shifts each image by a random share of its size.
      #
      # @example
      #   to_the_right = Tf::Keras::Layers::RandomTranslation.new(0, [0.5, 0.5], :constant)
      #   to_the_right.call([[[1], [2]]]) # => [[[0.0], [1.0]]]
      class RandomTranslation < RandomWarp
        Declaration.write(self) do
          settings height_factor: Factors.method(:checked), width_factor: Factors.method(:checked)
          by_position :height_factor, :width_factor, :fill_mode, :interpolation, :seed, :fill_value
        end

        # A factor is two bounds, or a number that stands for itself and its negative.
        def initialize(height_factor, width_factor, fill_mode: "reflect", interpolation: "bilinear",
                       seed: nil, fill_value: 0.0, **options)
          super(height_factor:, width_factor:, fill_mode:, interpolation:, seed:, fill_value:,
                **options)
        end

        # How far down an image may move, as a share of its height.
        def height_factor = State.of(self)[:height_factor]

        # How far to the right an image may move, as a share of its width.
        def width_factor = State.of(self)[:width_factor]

        # Gives floats.
        def call(inputs, training: true)
          Warp.apply(self, inputs, training) do |x|
            height, width = Images.size_of(x).map { |size| Backend.floats(size) }
            {shift: [Factors.draw(self, width_factor, x) * width,
                     Factors.draw(self, height_factor, x) * height]}
          end
        end
      end

      # While training, zooms each image in or out about its centre.
      #
      # @example
      #   closer = Tf::Keras::Layers::RandomZoom.new([-0.5, -0.5])
      #   closer.call([[[0], [4]]]) # => [[[1.0], [3.0]]]
      class RandomZoom < RandomWarp
        Declaration.write(self) do
          zoom = lambda do |value, checks|
            factor = Factors.checked(value, checks)
            Array(factor).min > -1 ? factor : checks.refuse(value, "above -1")
          end
          settings height_factor: zoom,
                   width_factor: ->(value, checks) { value && zoom.call(value, checks) }
          by_position :height_factor, :width_factor, :fill_mode, :interpolation, :seed, :fill_value
        end

        # A factor is two bounds, or a number that stands for itself and its negative.
        def initialize(height_factor, width_factor: nil, fill_mode: "reflect",
                       interpolation: "bilinear", seed: nil, fill_value: 0.0, **options)
          super(height_factor:, width_factor:, fill_mode:, interpolation:, seed:, fill_value:,
                **options)
        end

        # How much more of the height may come into view. A negative share zooms in.
        def height_factor = State.of(self)[:height_factor]

        # The same for the width, or nil to keep the proportions.
        def width_factor = State.of(self)[:width_factor]

        # Gives floats.
        def call(inputs, training: true)
          Warp.apply(self, inputs, training) do |x|
            vertical = Factors.draw(self, height_factor, x) + 1
            horizontal = width_factor ? Factors.draw(self, width_factor, x) + 1 : vertical
            {matrix: [[horizontal, 0], [0, vertical]]}
          end
        end
      end
    end
  end
end
