# frozen_string_literal: true

module TensorFlow
  # Tensors from and to bytes and text.
  module IO
    define_ops "input", decode_base64: :DecodeBase64
    define_ops "tensor", serialize_tensor: :SerializeTensor
    define_ops "json_examples", decode_json_example: :DecodeJSONExample

    class << self
      def encode_base64(input, pad: false) = op(:EncodeBase64, input, pad:)
      def parse_tensor(serialized, out_type) = op(:ParseTensor, serialized, out_type:)

      def decode_compressed(bytes, compression_type: "")
        op(:DecodeCompressed, bytes, compression_type: option(compression_type, "compression_type", "", "ZLIB", "GZIP"))
      end

      def decode_raw(input_bytes, out_type, little_endian: true, fixed_length: nil)
        # Copied as they are, bytes other than 0 and 1 would make bools that ops misread.
        return decode_raw(input_bytes, :uint8, fixed_length:).ne(0) if Native.dtype(out_type) == :bool
        return op(:DecodeRaw, input_bytes, out_type:, little_endian:) unless fixed_length

        op(:DecodePaddedRaw, input_bytes, fixed_length, out_type:, little_endian:)
      end

      # Returns a tensor for each column. An empty tensor among the defaults makes its column required.
      def decode_csv(records, record_defaults, field_delim: ",", use_quote_delim: true, na_value: "", select_cols: nil)
        op(:DecodeCSV, records, record_defaults, field_delim:, use_quote_delim:, na_value:, select_cols:)
      end
    end
  end
end
