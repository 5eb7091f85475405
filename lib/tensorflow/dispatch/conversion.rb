# frozen_string_literal: true

require_relative "numo_bridge"

module TensorFlow
  module Dispatch
    # Converts what the native reader hands back: tensors, variables, Numo arrays, paths, and Arrays that hold them.
    module Conversion
      extend Support

      class << self
        def foreign?(value)
          value.is_a?(Tensor) || value.is_a?(Readable) || NumoBridge.array?(value) || path?(value)
        end

        def foreign(value, dtype)
          return pack(value, dtype) if value.is_a?(Array)
          return NumoBridge.to_tensor(value, dtype) if NumoBridge.array?(value)
          return Native.convert(value.to_path, dtype) if path?(value)

          result = value.is_a?(Readable) ? value.read_value : value
          return result if dtype.nil? || result.dtype == dtype

          invalid!("expected #{dtype}, got a tensor of #{result.dtype}; use Tf.cast to convert it")
        end

        private

        def path?(value) = defined?(::Pathname) && value.is_a?(::Pathname)

        def pack(rows, dtype)
          level = [rows]
          Shapes::MAX_RANK.times { break if (level = level.flatten(1).grep(Array).uniq(&:__id__)).empty? }
          invalid!("the Array contains itself, or is nested more than #{Shapes::MAX_RANK} deep") unless level.empty?

          op(:Pack, rows, T: dtype)
        end
      end
    end
  end
end
