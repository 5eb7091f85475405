# frozen_string_literal: true

module TensorFlow
  module Pretrained
    module Photos
      # Resizes and crops uint8 pixels to the very bytes that the reference gives: first across and
      # then down, with a rounding after each pass. Doubles hold its fixed-point sums exactly.
      module Resize
        # How many lines one matrix product gives. Only their sources are ever held as doubles.
        LINES_AT_ONCE = 16

        class << self
          # `rows` and `columns` are each an Axis.
          def call(pixels, rows, columns)
            needed = cut(cut(pixels, 0, rows.sources), 1, columns.sources)
            pass(turned(pass(turned(needed), columns)), rows)
          end

          private

          def turned(pixels) = Tf.transpose(pixels, perm: [1, 0, 2])

          def cut(pixels, dimension, range, origin = 0)
            start = [0, 0, 0].tap { _1[dimension] = range.begin - origin }
            size = [-1, -1, -1].tap { _1[dimension] = range.size }
            Tf.slice(pixels, start, size)
          end

          # Resizes the first dimension, which holds just the sources of `axis`.
          def pass(pixels, axis)
            return pixels if axis.unchanged?

            pieces = axis.kept.each_slice(LINES_AT_ONCE).map do |places|
              lines = cut(pixels, 0, axis.sources(places), axis.sources.begin)
              mix(axis.matrix(places), Tf.reshape(lines, [lines.shape.first, -1]))
            end
            Tf.reshape(Tf.concat(pieces, 0), [-1, *pixels.shape.drop(1)])
          end

          def mix(matrix, lines)
            sums = Tf.matmul(Tf.constant(matrix, dtype: :double), Tf.cast(lines, :double))
            Tf.saturate_cast(sums + 0.5, :uint8)
          end
        end
      end
    end
  end
end
