# frozen_string_literal: true

module TensorFlow
  # A dtype and a shape, with nil for an unknown dimension or rank. A frozen value.
  class TensorSpec
    include Dispatch::Structure::TensorLike

    YAML_KEYS = %w[version shape dtype name].freeze
    private_constant :YAML_KEYS

    attr_reader :shape, :dtype, :name

    def self.from_tensor(tensor, name: nil)
      tensor = Native.convert(tensor, nil) unless tensor.is_a?(Variable)
      new(tensor.shape, tensor.dtype, name:)
    end

    def initialize(shape, dtype = :float, name: nil)
      @shape = Native.shape(shape).freeze
      @dtype = Native.dtype(dtype)
      @name = name && -name.to_s
      freeze
    end

    # The same spec with its first dimension replaced.
    def with_batch(size)
      raise InvalidArgumentError, "#{inspect} has no batch dimension" if shape.nil? || shape.empty?

      TensorSpec.new([size, *shape.drop(1)], dtype, name:)
    end

    def zeros(batch: nil)
      sizes = (batch ? with_batch(batch) : self).shape
      raise InvalidArgumentError, "#{inspect} has unknown dimensions; pass batch:" unless Dispatch::Shapes.known?(sizes)

      Tf.zeros(sizes, dtype:)
    end

    # A tensor that fits the spec, or an error that says why there is none.
    def convert(value)
      # An empty Array cannot show the shape of its rows.
      return Tf.zeros(shape.map(&:to_i), dtype:) if [].eql?(value) && (shape in [nil, _, *])

      tensor = Native.convert(value, dtype)
      return tensor if compatible?(tensor)

      hint = "; is the batch dimension missing?" if Dispatch::Shapes.compatible?(shape.drop(1), tensor.shape)
      raise InvalidArgumentError, "expected shape #{shape}, got #{tensor.shape}#{hint}"
    rescue InvalidArgumentError => e
      raise name ? e.exception("#{name}: #{e.message}") : e, cause: nil
    end

    def compatible?(tensor)
      tensor = Native.convert(tensor, nil) unless tensor.respond_to?(:dtype)
      dtype == tensor.dtype && Dispatch::Shapes.compatible?(shape, tensor.shape)
    end

    def ==(other) = other.is_a?(TensorSpec) && shape == other.shape && dtype == other.dtype && name == other.name
    alias eql? ==

    def hash = [TensorSpec, shape, dtype, name].hash

    def inspect = "#<#{self.class}#{" #{name.inspect}" if name} shape=#{shape.inspect} dtype=#{dtype.inspect}>"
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

    def marshal_dump = [Serialization::StoredTensor::VERSION, shape, dtype, name]

    def marshal_load(fields)
      Serialization::StoredTensor.check_version(fields, "spec")
      _version, shape, dtype, name = fields
      initialize(shape, dtype, name:)
    end
  end
end
