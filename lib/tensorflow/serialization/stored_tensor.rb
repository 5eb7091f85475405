# frozen_string_literal: true

module TensorFlow
  module Serialization
    # A tensor as plain data, for Marshal, YAML and jobs. Every version that was ever written must
    # stay readable.
    module StoredTensor
      VERSION = 1
      PAYLOAD_KEYS = %w[version dtype shape data].freeze

      class << self
        # The data is little-endian bytes, or an Array of Strings.
        def fields(tensor)
          data = tensor.dtype == :string ? [tensor.value].flatten : tensor.to_binary
          [VERSION, tensor.dtype.name, tensor.shape, data]
        end

        def build(fields)
          check_version(fields, "tensor")
          _, dtype, shape, data = fields
          dtype == "string" ? build_strings(data, shape) : Tensor.from_binary(data, dtype:, shape:)
        rescue InvalidArgumentError => e
          raise DataLossError, "a stored tensor is damaged: #{e.message}", cause: nil
        end

        # The fields by name, with the data in Base64.
        def payload(tensor)
          *head, data = fields(tensor)
          encoded = Dispatch::Structure.map(data) { |bytes| [bytes].pack("m0") }
          PAYLOAD_KEYS.zip([*head, encoded]).to_h
        end

        def from_payload(payload)
          *head, data = payload.values_at(*PAYLOAD_KEYS) if payload.is_a?(Hash)
          check_version(head, "tensor")
          build([*head, Dispatch::Structure.map(data) { |text| decode(text) }])
        end

        def check_version(fields, what)
          return if fields.is_a?(Array) && fields.first == VERSION

          found = [*fields].first.inspect[0, 20]
          raise DataLossError, "a stored #{what} has version #{found}, and this gem reads " \
                               "version #{VERSION}; it is damaged, or from a later release"
        end

        private

        def build_strings(data, shape)
          strings = data.is_a?(Array) && data.all?(String)
          matching = strings && Native.shape(shape)&.all? && shape.reduce(1, :*) == data.size
          raise InvalidArgumentError, "its strings do not match its shape" unless matching

          Dispatch::Scope.eagerly { Tf.reshape(Native.convert(data, :string), shape) }
        end

        def decode(text)
          String.try_convert(text)&.unpack1("m0") or raise ArgumentError
        rescue ArgumentError
          raise DataLossError, "a stored tensor is damaged: its data is not Base64", cause: nil
        end
      end
    end
  end
end
