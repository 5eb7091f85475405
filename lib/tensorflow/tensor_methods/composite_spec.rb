# frozen_string_literal: true

require_relative "composite_parts"
require_relative "composite_storage"

module TensorFlow
  module TensorMethods
    # What the specs of ragged and of sparse tensors both do. A class has `components`, with a
    # TensorSpec for each, and these:
    #
    # - `assemble(tensors)`: the value with these components, unchecked
    # - `describing(specs)`: the spec of a value with such components
    # - `with_shape(shape)`: a spec like it, with another shape
    # - `converted(value)`: what `convert` gives, before its dtype and shape are checked
    module CompositeSpec
      include Dispatch::Support
      include Dispatch::Structure::Composite
      include CompositeStorage

      # An Array of sizes, with nil where any size fits. It is nil itself if any rank fits.
      attr_reader :shape

      # The dtype of the values, as a Symbol.
      attr_reader :dtype

      # A String, or nil.
      attr_reader :name

      # The value as a ragged or sparse tensor that fits the spec. It may be one already, or nested
      # Arrays, or a dense tensor. What does not fit raises an InvalidArgumentError that says why.
      #
      # @example
      #   Tf::RaggedTensorSpec.new([nil, nil]).convert([[1, 2], []]).to_a # => [[1.0, 2.0], []]
      #   Tf::SparseTensorSpec.new([nil, 3]).convert([[0, 0, 5]]).indices # => [[0, 2]]
      def convert(value)
        result = converted(value)
        return result if compatible?(result)

        invalid!("expected #{with_shape(shape).inspect}, got #{spec_of(result).inspect}")
      rescue InvalidArgumentError => e
        raise name ? e.exception("#{name}: #{e.message}") : e, cause: nil
      end

      # Whether a value or another spec is of this kind and dtype, with a shape that could be this
      # one.
      def compatible?(other)
        parts = components_of(other)
        return false unless parts && components.map(&:dtype) == parts.map(&:dtype)

        Dispatch::Shapes.compatible?(shape, other.shape)
      end

      # True for a spec of the same class with the same settings and name.
      def ==(other) = other.instance_of?(self.class) && stored_fields == other.stored_fields
      alias eql? ==

      # The same for equal specs, so that they work as Hash keys.
      def hash = [self.class, *stored_fields].hash

      # The name and the settings.
      def inspect
        fields = settings.map { |key, setting| "#{key}=#{setting.inspect}" }
        "#<#{[self.class, *name&.inspect, *fields].join(" ")}>"
      end
      alias to_s inspect

      # @api private
      def type_spec = self

      # @api private
      def with_components(parts)
        return assemble(parts) if parts.all?(Tensor)
        return CompositeParts.new(self, parts) unless parts.all?(TensorSpec)

        parts == components ? self : describing(parts)
      end

      # @api private
      # The most specific spec like this one whose shape also covers the other's.
      def covering(other) = with_shape(Dispatch::Shapes.common(shape, other.shape))

      protected

      # A dtype goes as a String, since YAML's `safe_load` refuses Symbols.
      def stored_fields = [*settings.values.map { _1.is_a?(Symbol) ? _1.name : _1 }, name]

      private

      def describe_values(shape, dtype, name)
        @shape = Native.shape(shape).freeze
        @dtype = Native.dtype(dtype)
        @name = name && -name.to_s
      end

      def spec_of(value) = value.is_a?(Tensor) ? TensorSpec.from_tensor(value) : value.type_spec
    end
  end
end
