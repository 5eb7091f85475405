# frozen_string_literal: true

module TensorFlow
  module Formats
    # A 64-bit number as protocol buffers and LevelDB store it: seven bits a byte, lowest first. The
    # eighth says that more follow.
    module Varint
      class << self
        def encode(number)
          *first, last = (number % (2**64)).digits(128)
          [*first.map { |bits| bits | 128 }, last].pack("C*")
        end

        # The block gives the next byte, or nil at the end. The result is nil for a number that is
        # cut short or too long.
        def decode
          number = 0
          0.step(63, 7) do |shift|
            byte = yield or break
            number |= (byte & 127) << shift
            return number if byte < 128
          end
          nil
        end
      end
    end
  end
end
