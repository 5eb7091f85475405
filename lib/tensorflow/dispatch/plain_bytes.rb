# frozen_string_literal: true

module TensorFlow
  module Dispatch
    # Makes, cuts and joins eager tensors through their bytes. The ops for that need TensorFlow once
    # a tensor is as large as an image, and a process that serves Lite models may not have it.
    module PlainBytes
      extend Support

      DTYPES = [:bool, *Support::FLOATS, *Support::COMPLEX.keys,
                *Support::INTEGER_RANGES.keys].freeze
      # Few enough elements for the host's kernels, and for the CPU's cache.
      PIECE_SIZE = 1 << 14
      # More zeros are left to TensorFlow, which reports a lack of memory as one of its errors.
      MAX_ZEROS = 1 << 26

      class << self
        # Whether an op would be the one to start TensorFlow, with no tape or trace to see it.
        def spares_library? = !Native.started? && !Thread.current[Scope::KEY]

        # Gives nil where the op must make them.
        def zeros(shape, dtype)
          return unless spares_library? && DTYPES.include?(dtype) && few_enough?(shape)

          zero = Native.convert(0, dtype).to_binary
          Native.from_binary(zero * shape.reduce(1, :*), dtype, shape)
        end

        # Each row, as a batch of one.
        def rows(tensor)
          count, *row_shape = tensor.shape
          bytes = tensor.to_binary
          size = bytes.bytesize / count
          Array.new(count) do |row|
            Native.from_binary(bytes.byteslice(row * size, size), tensor.dtype, [1, *row_shape])
          end
        end

        # Joins them along the first axis.
        def concat(parts)
          shapes = parts.map(&:shape)
          row_shape = shapes.first.drop(1)
          unless shapes.all? { |shape| !shape.empty? && shape.drop(1) == row_shape }
            invalid!("cannot join results of the shapes #{shapes.uniq} into one batch")
          end
          join(parts, [shapes.sum(&:first), *row_shape])
        end

        # Gives nil where the op must stack them.
        def stack(parts)
          return if parts.any?(SymbolicTensor) || !DTYPES.include?(parts.first.dtype)

          shapes = parts.map(&:shape).uniq
          invalid!("Shapes of all inputs must match, got #{shapes.first(2)}") unless shapes.one?
          join(parts, [parts.size, *shapes.first])
        end

        # The block gets a few of the elements at a time, and gives as many.
        def map_pieces(tensor)
          count = tensor.element_count
          return yield tensor if count.zero? || !DTYPES.include?(tensor.dtype)

          bytes = tensor.to_binary
          width = bytes.bytesize / count
          pieces = (0...count).step(PIECE_SIZE).map do |start|
            piece = bytes.byteslice(start * width, PIECE_SIZE * width)
            yield Native.from_binary(piece, tensor.dtype, [piece.bytesize / width])
          end
          join(pieces, tensor.shape)
        end

        # By the rules for Ruby's values: floats round, and any other loss raises.
        def convert(tensor, dtype)
          return Native.from_binary("", dtype, tensor.shape) if tensor.element_count.zero?

          map_pieces(tensor) { |piece| Native.convert(piece.value, dtype) }
        rescue InvalidArgumentError
          # This error has the element's place in the whole tensor.
          Native.convert(tensor.value, dtype)
        end

        private

        def few_enough?(shape)
          return false unless shape.is_a?(Array) && shape.size <= Shapes::MAX_RANK
          return false unless shape.all? { |size| size.is_a?(Integer) && size >= 0 }

          shape.reject(&:zero?).reduce(1, :*) <= MAX_ZEROS
        end

        def join(parts, shape)
          Native.from_binary(parts.map(&:to_binary).join, parts.first.dtype, shape)
        end
      end
    end
  end
end
