# frozen_string_literal: true

module TensorFlow
  # Tensors from and to bytes and text.
  module IO
    class << self
      # Each string in the Base64 that is safe in a URL, with `-` and `_` for `+` and `/`. Only with
      # `pad:` does it end in `=` signs.
      #
      # @example
      #   Tf::IO.encode_base64("hi?>") # => "aGk_Pg"
      #   Tf::IO.encode_base64("hi?>", pad: true) # => "aGk_Pg=="
      def encode_base64(input, pad: false) = op(:EncodeBase64, input, pad:)

      # The inverse of `encode_base64`, with or without padding. Ordinary Base64 raises if it has a
      # `+` or a `/`.
      #
      # @example
      #   Tf::IO.decode_base64("aGk_Pg") # => "hi?>"
      def decode_base64(input) = op(:DecodeBase64, input)

      # A tensor's dtype, shape and values as one string: a TensorProto, which `parse_tensor` reads
      # here and in Python.
      def serialize_tensor(tensor) = op(:SerializeTensor, tensor)

      # The tensor that `serialize_tensor` wrote. It raises unless `out_type` is that tensor's
      # dtype.
      #
      # @example
      #   bytes = Tf::IO.serialize_tensor([[1, 2]])
      #   Tf::IO.parse_tensor(bytes, :int32) # => [[1, 2]]
      def parse_tensor(serialized, out_type) = op(:ParseTensor, serialized, out_type:)

      # Turns each string from the JSON form of an Example message into the binary form, which
      # TFRecord files and many served models use. It does not read other JSON.
      #
      # @example
      #   json = '{"features": {"feature": {"age": {"int64List": {"value": [30]}}}}}'
      #   Tf::IO.decode_json_example(json).value.include?("age") # => true
      def decode_json_example(json_examples) = op(:DecodeJSONExample, json_examples)

      # Decompresses each string. `compression_type:` is `:zlib` or `:gzip`; the default leaves the
      # bytes as they are.
      #
      # @example
      #   require "zlib"
      #   Tf::IO.decode_compressed(Zlib.gzip("hello"), compression_type: :gzip) # => "hello"
      def decode_compressed(bytes, compression_type: "")
        compression_type = option(compression_type, "compression_type", "", "ZLIB", "GZIP")
        op(:DecodeCompressed, bytes, compression_type:)
      end

      # Reads the bytes of each string as numbers of `out_type`, along a new last axis. For `:bool`,
      # each byte but 0 is true.
      #
      # The strings need one length, a multiple of the number's size. With `fixed_length:`, each is
      # cut or padded with zeros to that many bytes.
      #
      # @example
      #   Tf::IO.decode_raw([1.5, 2.0].pack("e*"), :float) # => [1.5, 2.0]
      #   Tf::IO.decode_raw(%w[a bcd], :uint8, fixed_length: 2) # => [[97, 0], [98, 99]]
      def decode_raw(input_bytes, out_type, little_endian: true, fixed_length: nil)
        if Native.dtype(out_type) == :bool
          # Copied as they are, bytes other than 0 and 1 would make bools that ops misread.
          decode_raw(input_bytes, :uint8, fixed_length:).ne(0)
        elsif fixed_length
          op(:DecodePaddedRaw, input_bytes, fixed_length, out_type:, little_endian:)
        else
          op(:DecodeRaw, input_bytes, out_type:, little_endian:)
        end
      end

      # Parses each string as one line of CSV. Returns an Array with a tensor for each column, in
      # the shape of `records`.
      #
      # - `record_defaults` has an entry for each column, which gives its dtype and the value of an
      #   empty field. With an empty tensor as the entry, an empty field raises.
      # - `field_delim:` is one character.
      # - `use_quote_delim: false` treats double quotes like any other character.
      # - `na_value:` is a text that also counts as an empty field.
      # - `select_cols:` lists the indices of the columns to read, in rising order. Only those then
      #   have defaults.
      #
      # @example
      #   Tf::IO.decode_csv(["Ann,1.5", "Bo,"], ["", 9.0]) # => [["Ann", "Bo"], [1.5, 9.0]]
      def decode_csv(records, record_defaults, field_delim: ",", use_quote_delim: true,
                     na_value: "", select_cols: nil)
        op(:DecodeCSV, records, record_defaults,
           field_delim:, use_quote_delim:, na_value:, select_cols:)
      end
    end
  end
end
