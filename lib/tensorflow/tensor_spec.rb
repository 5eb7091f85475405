# frozen_string_literal: true

module TensorFlow
  # Describes the tensors that something takes or gives, such as a model's input or an argument in
  # an `input_signature:`. It has a shape, a dtype and perhaps a name, and is frozen.
  #
  # @example
  #   spec = Tf::TensorSpec.new([nil, 2], :float)
  #   spec.compatible?(Tf.constant([[1.0, 2.0]])) # => true
  #   spec.compatible?(Tf.constant([1.0, 2.0]))   # => false
  class TensorSpec
    include Dispatch::Structure::TensorLike

    YAML_KEYS = %w[version shape dtype name].freeze
    private_constant :YAML_KEYS

    # An Array of sizes, with nil where any size fits. It is nil itself if any rank fits.
    attr_reader :shape

    # The dtype, as a Symbol.
    attr_reader :dtype

    # A String, or nil.
    attr_reader :name

    # The spec with the shape and the dtype of a tensor, a variable or a plain value.
    #
    # @example
    #   Tf::TensorSpec.from_tensor([[1, 2]]).shape # => [1, 2]
    def self.from_tensor(tensor, name: nil)
      tensor = Native.convert(tensor, nil) unless tensor.is_a?(Variable)
      new(tensor.shape, tensor.dtype, name:)
    end

    # A nil in `shape` lets that axis have any size, and nil as the shape allows any rank.
    def initialize(shape, dtype = :float, name: nil)
      @shape = Native.shape(shape).freeze
      @dtype = Native.dtype(dtype)
      @name = name && -name.to_s
      freeze
    end

    # A spec like this one, whose first dimension is `size`: an Integer, or nil for any.
    #
    # @example
    #   Tf::TensorSpec.new([nil, 2]).with_batch(8).shape # => [8, 2]
    def with_batch(size)
      raise InvalidArgumentError, "#{inspect} has no batch dimension" if shape.nil? || shape.empty?

      TensorSpec.new([size, *shape.drop(1)], dtype, name:)
    end

    # A tensor of zeros with this shape and dtype, as for trying out a model. `batch:` sets the
    # first dimension, and all the others must be known.
    #
    # @example
    #   Tf::TensorSpec.new([nil, 2]).zeros(batch: 1) # => [[0.0, 0.0]]
    def zeros(batch: nil)
      sizes = (batch ? with_batch(batch) : self).shape
      return Tf.zeros(sizes, dtype:) if Dispatch::Shapes.known?(sizes)

      raise InvalidArgumentError, "#{inspect} has unknown dimensions; pass batch:"
    end

    # The value as a tensor that fits the spec. Plain values take its dtype, and a tensor must have
    # it already. What does not fit raises an InvalidArgumentError that says why.
    #
    # @example
    #   spec = Tf::TensorSpec.new([nil, 2], :float)
    #   spec.convert([[1, 2]]) # => [[1.0, 2.0]]
    #   spec.convert([]).shape # => [0, 2]
    #   spec.convert([1, 2])   # raises Tf::InvalidArgumentError
    def convert(value)
      return empty_batch if [].eql?(value) && batch_of_lists?

      tensor = Native.convert(value, dtype)
      return tensor if Dispatch::Shapes.compatible?(shape, tensor.shape)

      hint = shape_hint(tensor.shape)
      raise InvalidArgumentError, "expected shape #{shape}, got #{tensor.shape}#{hint}"
    rescue InvalidArgumentError => e
      raise name ? e.exception("#{name}: #{e.message}") : e, cause: nil
    end

    # Whether a tensor, a variable or another spec has this dtype, and a shape that could be this
    # one. A plain value counts with the dtype that `Tf.constant` would give it.
    def compatible?(tensor)
      return false if tensor.is_a?(Dispatch::Structure::Composite)

      tensor = Native.convert(tensor, nil) unless tensor.respond_to?(:dtype)
      dtype == tensor.dtype && Dispatch::Shapes.compatible?(shape, tensor.shape)
    end

    # True for a spec with the same shape, dtype and name.
    def ==(other)
      other.is_a?(TensorSpec) && shape == other.shape && dtype == other.dtype && name == other.name
    end
    alias eql? ==

    # The same for equal specs, so that they work as Hash keys.
    def hash = [TensorSpec, shape, dtype, name].hash

    # The name, the shape and the dtype.
    def inspect
      title = name ? "#{self.class} #{name.inspect}" : self.class
      "#<#{title} shape=#{shape.inspect} dtype=#{dtype.inspect}>"
    end
    alias to_s inspect

    # @api private
    # The dtype goes as a String, since `safe_load` refuses Symbols.
    def encode_with(coder)
      fields = [Serialization::StoredTensor::VERSION, shape, dtype.name, name]
      YAML_KEYS.zip(fields) { |key, field| coder[key] = field }
    end

    # @api private
    # The first release wrote these same fields with no version.
    def init_with(coder) = marshal_load({"version" => 1, **coder.map}.values_at(*YAML_KEYS))

    private

    def shape_hint(given)
      if shape == [nil, 1] && given&.size == 1
        "; put each value in an Array of its own, as in [[a], [b]]"
      elsif Dispatch::Shapes.compatible?(shape.drop(1), given)
        "; is the batch dimension missing?"
      end
    end

    def batch_of_lists? = shape && shape.size > 1 && shape.first.nil?

    # An empty Array cannot show the shape of its rows, so it takes the spec's.
    def empty_batch = Tf.zeros(shape.map { |size| size || 0 }, dtype:)

    def marshal_dump = [Serialization::StoredTensor::VERSION, shape, dtype, name]

    def marshal_load(fields)
      Serialization::StoredTensor.check_version(fields, "spec")
      _version, shape, dtype, name = fields
      initialize(shape, dtype, name:)
    end
  end
end
