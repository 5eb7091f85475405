# frozen_string_literal: true

require "stringio"

module TensorFlow
  module Formats
    # Finds the names of a function's arguments in a serialised GraphDef, which the extension has
    # read already and found well formed.
    module ArgumentNames
      # The numbers of the fields on the way.
      LIBRARY = 2
      FUNCTION = SIGNATURE = NAME = 1
      INPUT_ARG = 2
      # The bytes that a field of each fixed-size wire type takes.
      FIXED_SIZES = {1 => 8, 5 => 4}.freeze

      class << self
        def of(graph_def, function_name)
          signatures = fields([graph_def], LIBRARY, FUNCTION, SIGNATURE)
          signature = signatures.select { |own| fields([own], NAME) == [function_name.b] }
          fields(signature, INPUT_ARG, NAME)
        end

        private

        # What lies in the messages at the end of this path of field numbers.
        def fields(messages, *path)
          path.reduce(messages) { |found, number| found.flat_map { |own| contents(own, number) } }
        end

        def contents(message, number)
          reader = StringIO.new(message)
          found = []
          until reader.eof?
            field, wire_type = varint(reader).divmod(8)
            next varint(reader) if wire_type.zero?

            size = wire_type == 2 ? varint(reader) : FIXED_SIZES.fetch(wire_type, 0)
            found << message.byteslice(reader.pos, size).b if field == number
            reader.pos += size
          end
          found
        end

        def varint(reader)
          byte = reader.readbyte
          byte < 128 ? byte : (byte - 128) + (varint(reader) * 128)
        end
      end
    end
  end
end
