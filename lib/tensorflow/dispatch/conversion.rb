# frozen_string_literal: true

require_relative "numo_bridge"

module TensorFlow
  module Dispatch
    # The extension converts numbers, Strings and Arrays of them to tensors by itself. It calls this
    # for the rest, the "foreign" values: tensors, variables, Numo arrays, paths, and Arrays that
    # hold any of those. Ragged and sparse tensors come here too, to be refused with advice.
    module Conversion
      extend Support

      class << self
        def foreign?(value)
          return true if value.is_a?(Tensor) || value.is_a?(Readable)

          NumoBridge.array?(value) || path?(value) || Composites.composite?(value)
        end

        def foreign(value, dtype)
          return pack(value, dtype) if value.is_a?(Array)
          return NumoBridge.to_tensor(value, dtype) if NumoBridge.array?(value)
          return Native.convert(value.to_path, dtype) if path?(value)

          refuse_composite(value) if Composites.composite?(value)
          result = value.is_a?(Readable) ? value.read_value : value
          return result if dtype.nil? || result.dtype == dtype

          invalid!("expected #{dtype}, got a tensor of #{result.dtype}; use Tf.cast to convert it")
        end

        private

        def path?(value) = defined?(::Pathname) && value.is_a?(::Pathname)

        def refuse_composite(value)
          advice = "; #{value.densifying_advice}" if value.respond_to?(:densifying_advice)
          invalid!("expected a dense tensor, got a #{value.class}#{advice}")
        end

        def pack(rows, dtype)
          refuse_deep_nesting(rows)
          return op(:Pack, rows, T: dtype) unless dtype && PlainBytes.spares_library?

          tensors = rows.map { |row| Native.convert(row, dtype) }
          PlainBytes.stack(tensors) || op(:Pack, tensors, T: dtype)
        end

        # Level by level, and each Array once, so that one which holds itself many times stays
        # cheap.
        def refuse_deep_nesting(rows)
          level = [rows]
          Shapes::MAX_RANK.times do
            level = level.flatten(1).grep(Array).uniq(&:__id__)
            return nil if level.empty?
          end
          invalid!("the Array contains itself, or is nested more than #{Shapes::MAX_RANK} deep")
        end
      end
    end
  end
end
