# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # What the layers that prepare and augment images share. A size is an Integer, or a scalar
      # tensor where a trace does not know it.
      module Images
        extend Dispatch::Support

        LAYOUT = "[height, width, channels] or [batch, height, width, channels]"

        class << self
          # Yields the input as a batch, and gives a single image back as one.
          def as_batch(inputs)
            if inputs.is_a?(Hash)
              raise UnimplementedError, "image layers take only images, no Hash with labels, " \
                                        "bounding boxes or segmentation masks"
            end

            x = tensor(inputs)
            case x.shape&.size
            when 4 then yield x
            when 3 then Tf.squeeze(yield(Tf.expand_dims(x, 0)), axis: 0)
            else invalid!("the input must be #{LAYOUT}, got shape #{x.shape.inspect}")
            end
          end

          def size_of(images) = dims(images)[1, 2]

          # The largest size in the target's proportions that fits within the images.
          def inner_size(images, target)
            size_of(images).zip(proportional(images, target)).map do |own, wanted|
              greater_of(lesser_of(own, wanted), 1)
            end
          end

          # The row and the column at which a box of this size is centred.
          def centred_corner(images, size)
            size_of(images).zip(size).map { |own, part| floor_div(own - part, 2) }
          end

          def crop_centre(images, size) = crop(images, centred_corner(images, size), size)

          def crop(images, corner, size)
            with_size(op(:Slice, images, [0, *corner, 0], [-1, *size, -1]), images, size)
          end

          # Adds equal margins to both sides, to come near the target's proportions.
          def pad_to_proportions(images, target, value)
            margins = size_of(images).zip(proportional(images, target)).map do |own, wanted|
              [floor_div(greater_of(wanted - own, 0), 2)] * 2
            end
            op(:PadV2, images, [[0, 0], *margins, [0, 0]], cast_to(value, images.dtype))
          end

          # Leaves alone what is known to have that size.
          def resize(images, size, **options)
            return images if options.empty? && images.shape[1, 2] == size

            with_size(Image.resize(images, size, **options), images, size)
          end

          # Whether the images are at least as high and as wide. It is a tensor if a size is one.
          def cover?(images, size)
            spare = size_of(images).zip(size).map { |own, wanted| own - wanted }
            lesser_of(*spare) >= 0
          end

          # One of two pairs of sizes, by what `cover?` gave.
          def choose(condition, one, other)
            return condition ? one : other if condition in true | false

            Tf.unstack(Tf.where(condition, tensor(one, :int32), tensor(other, :int32)), num: 2)
          end

          # The sizes of what is left of a box that may reach past the images.
          def clipped_size(images, corner, size)
            size_of(images).zip(corner, size).map { |own, from, most| lesser_of(own - from, most) }
          end

          private

          # The height that suits the images' width, and the width that suits their height.
          def proportional(images, (target_height, target_width))
            height, width = size_of(images)
            [floor_div(width * target_height, target_width),
             floor_div(height * target_width, target_height)]
          end

          def with_size(result, images, size)
            Backend.with_dims(result, [images.shape.first, *size, images.shape.last])
          end
        end
      end
      private_constant :Images
    end
  end
end
