# frozen_string_literal: true

require_relative "equality"

module TensorFlow
  # An immutable array of one dtype. `dtype`, `shape`, `value`, `byte_size`, `device` and `to_binary` are native.
  class Tensor
    include Equality

    class << self
      # As `Tf.constant`, but always eager.
      def new(value, dtype: nil, shape: nil) = Scope.with(builder: nil) { Tf.constant(value, dtype:, shape:) }

      # From row-major, little-endian bytes, which must be exactly as many as the dtype and shape need.
      def from_binary(bytes, dtype:, shape:) = Native.from_binary(bytes, dtype, shape)
    end

    def num_dims = shape&.size
    alias rank num_dims

    def element_count = (shape.reduce(1, :*) if Shapes.known?(shape))

    # Always an Array, even for a scalar.
    def to_a = shape == [] ? [value] : value

    # A copy as a Numo array.
    def numo = NumoBridge.from_tensor(self)

    def dup = self
    def clone(**) = self

    private

    def same_values?(other)
      other = other.read_value if other.is_a?(Variable)
      other.instance_of?(Tensor) && dtype == other.dtype && !%i[resource variant].include?(dtype) &&
        Native.same_values?(self, other)
    end
  end
end
