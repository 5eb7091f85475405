# frozen_string_literal: true

module TensorFlow
  # An immutable array of one dtype. `dtype`, `shape`, `value`, `byte_size`, `device` and `to_binary` are native.
  class Tensor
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

    def to_i = only_number("to_i").to_i
    def to_f = only_number("to_f").to_f

    # A copy as a Numo array.
    def numo = NumoBridge.from_tensor(self)

    # True for the same dtype, shape and values. `eq` compares element by element.
    def ==(other)
      return true if equal?(other)

      other = other.read_value if other.is_a?(Variable)
      other.instance_of?(Tensor) && dtype == other.dtype && !%i[resource variant].include?(dtype) &&
        Native.same_values?(self, other)
    end

    def dup = self
    def clone(**) = self

    private

    def only_number(conversion)
      number = [value].flatten.first if element_count.nil? || element_count == 1
      number = number ? 1 : 0 if dtype == :bool && !number.nil?
      return number if number.is_a?(Integer) || (number.is_a?(Float) && (number.finite? || conversion == "to_f"))

      raise InvalidArgumentError,
            "#{conversion} needs a tensor of one real number, got #{number&.inspect || "shape #{shape}"} (#{dtype})"
    end
  end
end
