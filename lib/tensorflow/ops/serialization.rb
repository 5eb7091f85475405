# frozen_string_literal: true

module TensorFlow
  # A tensor as plain data, for Marshal, YAML and jobs. Every version that was ever written must stay readable.
  module StoredTensor
    VERSION = 1
    PAYLOAD_KEYS = %w[version dtype shape data].freeze

    class << self
      # The data is little-endian bytes, or an Array of Strings.
      def fields(tensor)
        [VERSION, tensor.dtype.name, tensor.shape, tensor.dtype == :string ? [tensor.value].flatten : tensor.to_binary]
      end

      def build(fields)
        check_version(fields, "tensor")
        _, dtype, shape, data = fields
        return Tensor.from_binary(data, dtype:, shape:) unless dtype == "string"

        whole = data.is_a?(Array) && data.all?(String) && Native.shape(shape)&.all? && shape.reduce(1, :*) == data.size
        raise InvalidArgumentError, "its strings do not match its shape" unless whole

        Scope.eagerly { Tf.reshape(Native.convert(data, :string), shape) }
      rescue InvalidArgumentError => e
        raise DataLossError, "a stored tensor is damaged: #{e.message}", cause: nil
      end

      # The fields by name, with the data in Base64.
      def payload(tensor)
        *head, data = fields(tensor)
        PAYLOAD_KEYS.zip([*head, Nest.map(data) { |bytes| [bytes].pack("m0") }]).to_h
      end

      def from_payload(payload)
        *head, data = payload.values_at(*PAYLOAD_KEYS) if payload.is_a?(Hash)
        check_version(head, "tensor")
        build([*head, Nest.map(data) { |text| decode(text) }])
      end

      def check_version(fields, what)
        return if fields.is_a?(Array) && fields.first == VERSION

        raise DataLossError, "a stored #{what} has version #{[*fields].first.inspect[0, 20]}, and this gem reads " \
                             "version #{VERSION}; it is damaged, or from a later release"
      end

      private

      def decode(text)
        String.try_convert(text)&.unpack1("m0") or raise ArgumentError
      rescue ArgumentError
        raise DataLossError, "a stored tensor is damaged: its data is not Base64", cause: nil
      end
    end
  end
  private_constant :StoredTensor

  # JSON, for tensors and variables.
  module Operand
    # Nested Arrays. JSON has no NaN or infinity, which become nil, and a complex number becomes a pair.
    def as_json(_options = nil)
      plain = ->(number) { number if number.finite? }
      return Nest.map(value) { |number| number.rect.map(&plain) } if Support::COMPLEX.key?(dtype)

      Support::FLOATS.include?(dtype) ? Nest.map(value, &plain) : value
    end

    def to_json(*options)
      Loading.library("json")
      as_json.to_json(*options)
    end
  end

  # Marshal. A native class cannot be allocated empty, so it needs this older form of the protocol.
  class Tensor
    # @api private
    def self._load(bytes) = StoredTensor.build(Marshal.load(bytes)) # rubocop:disable Security/MarshalLoad

    private

    def _dump(_depth) = Marshal.dump(StoredTensor.fields(self))
  end

  # Marshal gives a new variable with the same value.
  class Variable
    private

    def marshal_dump = [StoredTensor::VERSION, Scope.eagerly { read_value }, name, trainable]

    def marshal_load(fields)
      StoredTensor.check_version(fields, "variable")
      initialize(fields[1], name: fields[2], trainable: fields[3])
    end
  end

  # Marshal gives a frozen spec again.
  class TensorSpec
    private

    def marshal_dump = [StoredTensor::VERSION, shape, dtype, name]

    def marshal_load(fields)
      StoredTensor.check_version(fields, "spec")
      initialize(fields[1], fields[2], name: fields[3])
    end
  end
end
