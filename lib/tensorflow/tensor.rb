# frozen_string_literal: true

require_relative "serialization/yaml_reader"
require_relative "tensor_methods/equality"
require_relative "tensor_methods/operand"

module TensorFlow
  # An immutable array with any number of axes, whose elements have one dtype. `Tf.constant` makes
  # one, and so does every op.
  #
  # The operators work element by element. A tensor is also an Enumerable of its rows, which are its
  # slices along the first axis. Marshal and YAML store it.
  #
  # To Ruby's `if` every tensor is true, and as a Hash key it counts by identity. For those, take
  # its `value`.
  #
  # @example
  #   table = Tf.constant([[1, 2], [3, 4]])
  #   (table * 10).sum(axis: 0).value # => [40, 60]
  #   table[1, 0].value               # => 3
  class Tensor
    include TensorMethods::Equality
    include TensorMethods::Operand
    include Dispatch::Structure::TensorLike

    class << self
      # As `Tf.constant`, but with real values even while a graph is being built.
      #
      # @example
      #   Tf::Tensor.new([1, 2], dtype: :float) # => [1.0, 2.0]
      def new(value, dtype: nil, shape: nil)
        Dispatch::Scope.with(builder: nil) { Tf.constant(value, dtype:, shape:) }
      end

      # A tensor from a String of row-major, little-endian bytes, as `to_binary` gives them. There
      # must be exactly as many as the dtype and the shape need.
      #
      # @example
      #   Tf::Tensor.from_binary([1.5, 2.5].pack("e*"), dtype: :float, shape: [2]) # => [1.5, 2.5]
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

    # The extension defines the next eight. `ri` finds them by one line, and YARD by another.

    ##
    # :method: dtype
    # @!method dtype
    #   The type of the elements, as a Symbol such as `:float`, `:int32`, `:bool` or `:string`.
    #
    #   @example
    #     Tf.constant(1, dtype: :float64).dtype # => :double

    ##
    # :method: shape
    # @!method shape
    #   An Array with the size of each axis, which is empty for a scalar. For a SymbolicTensor, a
    #   size that is not known yet is nil, and so is the whole shape if the rank is not.
    #
    #   @example
    #     Tf.constant([[1, 2, 3]]).shape # => [1, 3]

    ##
    # :method: value
    # @!method value
    #   A copy of the elements as plain Ruby values: one for a scalar, and otherwise nested Arrays.
    #   Strings are UTF-8 if they are valid as that, and otherwise binary.
    #
    #   A Float shows the rounding of a narrower dtype, so 0.1 comes back from `:float` as
    #   0.10000000149011612.
    #
    #   @example
    #     Tf.constant([[1, 2]]).value # => [[1, 2]]

    ##
    # :method: byte_size
    # @!method byte_size
    #   How many bytes the elements take. For strings, it is the sum of their lengths.
    #
    #   @example
    #     Tf.zeros([2, 3], dtype: :double).byte_size # => 48

    ##
    # :method: device
    # @!method device
    #   The full name of the device that holds the elements, as in `Tf.devices`.

    ##
    # :method: to_binary
    # @!method to_binary
    #   The elements as a String of row-major, little-endian bytes. String, resource and variant
    #   tensors have no such form, and raise.
    #
    #   @example
    #     Tf.constant([1.5, 2.5]).to_binary.unpack("e*") # => [1.5, 2.5]

    ##
    # :method: num_dims
    # @!method num_dims
    #   The number of axes: 0 for a scalar. For a SymbolicTensor it is nil if it is not known.

    ##
    # :method: element_count
    # @!method element_count
    #   The number of elements over all axes. For a SymbolicTensor it is nil if it is not known.
    #
    #   @example
    #     Tf.zeros([2, 3]).element_count # => 6

    # Another name for `num_dims`.
    def rank = num_dims

    # As `value`, but always an Array, even for a scalar.
    #
    # @example
    #   Tf.constant(7).to_a # => [7]
    def to_a = shape == [] ? [value] : value

    # A copy as a Numo array of the matching type, which needs the gem `numo-narray`. `:half` and
    # `:bfloat16` give an SFloat, `:bool` a Bit, and `:string` an RObject.
    def numo = Dispatch::NumoBridge.from_tensor(self)

    # Returns self, since a tensor never changes.
    def dup = self

    # Returns self, since a tensor never changes.
    def clone(**) = self

    # The shape, the dtype and the elements. Above 1,000 elements it shows only the ends of each
    # axis.
    #
    # @example
    #   Tf.constant([0.1, 2]).inspect # => "#<TensorFlow::Tensor shape=[2] dtype=:float [0.1, 2.0]>"
    def inspect = TensorMethods.describe(self, self.class.name)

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
      return false unless other.instance_of?(Tensor) && dtype == other.dtype
      return false if %i[resource variant].include?(dtype)

      Native.same_values?(self, other)
    end
  end
end
