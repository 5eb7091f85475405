# frozen_string_literal: true

module TensorFlow
  module Keras
    module Saving
      # Bob Jenkins's lookup3 hash, which HDF5 uses as the checksum of its headers.
      module Lookup3
        MASK = 0xffffffff
        MIX_ROTATIONS = [4, 6, 8, 16, 19, 4].freeze
        FINAL_ROTATIONS = [14, 11, 25, 16, 4, 14, 24].freeze

        class << self
          # Takes at least one byte.
          def of(bytes)
            padding = "\0" * (-bytes.bytesize % 12)
            *blocks, last = (bytes + padding).unpack("L<*").each_slice(3).to_a
            state = [(0xdeadbeef + bytes.bytesize) & MASK] * 3
            blocks.each { |block| state = mix(*add(state, block)) }
            final(*add(state, last))
          end

          private

          def add(state, block) = state.zip(block).map { |word, addend| (word + addend) & MASK }
          def rotate(word, bits) = ((word << bits) | (word >> (32 - bits))) & MASK

          # In both of these, the three words change roles after each step.
          def mix(a, b, c)
            MIX_ROTATIONS.each do |bits|
              mixed = ((a - c) & MASK) ^ rotate(c, bits)
              sum = (c + b) & MASK
              a = b
              b = sum
              c = mixed
            end
            [a, b, c]
          end

          def final(a, b, c)
            FINAL_ROTATIONS.each { |bits| a, b, c = b, ((c ^ b) - rotate(b, bits)) & MASK, a }
            b
          end
        end
      end
    end
  end
end
