# frozen_string_literal: true

require_relative "serialization/yaml_reader"
require_relative "tensor_methods/equality"
require_relative "tensor_methods/operand"

module TensorFlow
  # An immutable array of one dtype. `dtype`, `shape`, `value`, `byte_size`, `device` and `to_binary` are native.
  class Tensor
    include TensorMethods::Equality
    include TensorMethods::Operand
    include Dispatch::Structure::TensorLike

    class << self
      # As `Tf.constant`, but always eager.
      def new(value, dtype: nil, shape: nil) = Dispatch::Scope.with(builder: nil) { Tf.constant(value, dtype:, shape:) }

      # From row-major, little-endian bytes, which must be exactly as many as the dtype and shape need.
      def from_binary(bytes, dtype:, shape:) = Native.from_binary(bytes, dtype, shape)

      # @api private
      # For Marshal. A native class cannot be allocated empty, so it needs this older protocol.
      def _load(bytes)
        fields = Marshal.load(bytes) # rubocop:disable Security/MarshalLoad
        Serialization::StoredTensor.build(fields)
      end

      # @api private
      # For YAML.
      def allocate = Serialization::YAMLReader.new
    end

    def num_dims = shape&.size
    alias rank num_dims

    def element_count = (shape.reduce(1, :*) if Dispatch::Shapes.known?(shape))

    # Always an Array, even for a scalar.
    def to_a = shape == [] ? [value] : value

    # A copy as a Numo array.
    def numo = Dispatch::NumoBridge.from_tensor(self)

    def dup = self
    def clone(**) = self

    def inspect = TensorMethods::Inspector.new(self).describe(self.class.name)

    # @api private
    # For YAML: the fields of a job's payload, as JSON.
    def encode_with(coder)
      Loading.library("json")
      payload = Serialization::StoredTensor.payload(self)
      coder.represent_scalar(Serialization::YAMLReader::TAG, JSON.generate(payload))
    end

    private

    def _dump(_depth) = Marshal.dump(Serialization::StoredTensor.fields(self))

    def same_values?(other)
      other = other.read_value if other.is_a?(Variable)
      other.instance_of?(Tensor) && dtype == other.dtype && !%i[resource variant].include?(dtype) &&
        Native.same_values?(self, other)
    end
  end
end
