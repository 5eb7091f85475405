# frozen_string_literal: true

module TensorFlow
  # A tensor that can be assigned to. It works wherever a tensor does, and is the same object eagerly,
  # in a traced function and in a graph.
  class Variable
    include TensorMethods::Equality
    include TensorMethods::Operand
    include Dispatch::Readable
    include Dispatch::Structure::TensorLike

    YAML_KEYS = %w[version value name trainable].freeze
    private_constant :YAML_KEYS

    attr_reader :dtype, :name

    def initialize(initial, dtype: nil, name: nil, trainable: true)
      initial = Native.convert(initial, dtype)
      initial = initial.evaluate if initial.is_a?(SymbolicTensor)
      @dtype = initial.dtype
      @shape = initial.shape.freeze
      @name = (name || "Variable").to_s.dup.freeze
      @trainable = trainable ? true : false
      @handle = Tf.var_handle_op(@dtype, @shape)
      Dispatch::Scope.eagerly { Tf.assign_variable_op(@handle, initial) }
      Dispatch::Scope.current.builder&.created_variable(self, @handle)
    end

    def shape = @shape.dup
    def trainable? = @trainable
    alias trainable trainable?

    # The resource tensor behind it. Using it tells any tape or trace that this variable takes part.
    def handle
      Dispatch::Scope.current.use_variable(self, @handle) if Thread.current[Dispatch::Scope::KEY]
      @handle
    end

    def read_value = op(:ReadVariableOp, handle, dtype: @dtype)

    # Each returns self; in a Graph, a node that makes the assignment and gives the new value.
    def assign(value) = assigned(Tf.assign_variable_op(handle, value))
    def assign_add(delta) = assigned(Tf.assign_add_variable_op(handle, delta))
    def assign_sub(delta) = assigned(Tf.assign_sub_variable_op(handle, delta))

    def num_dims = @shape.size
    alias rank num_dims
    def element_count = @shape.reduce(1, :*)

    %i[value to_a to_binary byte_size numo device].each do |reader|
      define_method(reader) { current.public_send(reader) }
    end

    def inspect
      title = "#{self.class} #{@name.inspect}#{" trainable=false" unless @trainable}"
      TensorMethods::Inspector.new(Dispatch::Scope.eagerly { read_value }).describe(title)
    end

    # @api private
    def encode_with(coder) = YAML_KEYS.zip(marshal_dump) { |key, field| coder[key] = field }

    # @api private
    def init_with(coder) = marshal_load(coder.map.values_at(*YAML_KEYS))

    private

    # Marshal and YAML give a new variable with the same value.
    def marshal_dump
      value = Dispatch::Scope.eagerly { read_value }
      [Serialization::StoredTensor::VERSION, value, name, trainable]
    end

    def marshal_load(fields)
      Serialization::StoredTensor.check_version(fields, "variable")
      _version, value, name, trainable = fields
      initialize(value, name:, trainable:)
    end

    # A copy is a new variable with the same value.
    def initialize_copy(original)
      initialize(Dispatch::Scope.eagerly { original.read_value }, name:, trainable:)
    end

    def same_values?(other) = current == other

    # Inside a traced function the value is not known yet, and the symbolic read says so.
    def current = Dispatch::Scope.current.builder&.deferred? ? Dispatch::Scope.eagerly { read_value } : read_value

    def assigned(node)
      return self unless node

      Dispatch::Scope.current.dispatch(bind_op(:ReadVariableOp, handle, dtype: @dtype), Operation.hints(after: [node]))
    end
  end
end
