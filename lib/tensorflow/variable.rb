# frozen_string_literal: true

module TensorFlow
  # A tensor that can be assigned to, such as a model's weights. Its dtype and shape never change.
  #
  # It works wherever a tensor does, and is the same object eagerly, in a traced function and in a
  # graph. `dup`, Marshal and YAML give an independent variable with the same value.
  #
  # @example
  #   weights = Tf::Variable.new([1.0, 2.0])
  #   weights.assign_sub([0.5, 0.5])
  #   weights * 2 # => [1.0, 3.0]
  class Variable
    include TensorMethods::Equality
    include TensorMethods::Operand
    include Dispatch::Readable
    include Dispatch::Structure::TensorLike

    YAML_KEYS = %w[version value name trainable constraint].freeze
    private_constant :YAML_KEYS

    # The type of the elements, as a Symbol.
    attr_reader :dtype

    # The name that it was given, or `"Variable"`. It need not be unique.
    attr_reader :name

    # @api private
    # The callable that an optimizer passes the value through after each step, or nil.
    attr_accessor :weight_constraint

    # `initial` is a tensor or a plain value, which also sets the shape. It sets the dtype too,
    # unless `dtype:` does, so write `0.0` and not `0` for a variable that is to have gradients.
    def initialize(initial, dtype: nil, name: nil, trainable: true)
      initial = Native.convert(initial, dtype)
      initial = initial.evaluate if initial.is_a?(SymbolicTensor)
      @dtype = initial.dtype
      @op_attrs = {dtype: @dtype}.freeze
      @shape = initial.shape.freeze
      @name = (name || "Variable").to_s.dup.freeze
      @trainable = trainable ? true : false
      @handle = Tf.var_handle_op(@dtype, @shape)
      Dispatch::Scope.eagerly { Tf.assign_variable_op(@handle, initial) }
      Dispatch::Scope.current.builder&.created_variable(self, @handle)
    end

    # An Array with the size of each axis.
    def shape = @shape.dup

    # Whether a GradientTape follows it unasked, and training updates it.
    def trainable? = @trainable
    alias trainable trainable?

    # The `:resource` tensor behind it, which raw ops on variables take. Asking for it tells any
    # tape or trace that this variable takes part.
    def handle
      Dispatch::Scope.current.use_variable(self, @handle) if Thread.current[Dispatch::Scope::KEY]
      @handle
    end

    # A tensor of the current value, which later assignments do not change.
    #
    # @example
    #   count = Tf::Variable.new(1)
    #   before = count.read_value
    #   count.assign(2)
    #   before # => 1
    def read_value = op(:ReadVariableOp, handle, @op_attrs)

    # Replaces the value with one of the same shape, and returns self. A plain value takes the
    # variable's dtype.
    #
    # In a Graph nothing changes yet. It returns a tensor that, when a Session runs it, makes the
    # assignment and gives the new value.
    #
    # @example
    #   weights = Tf::Variable.new([1.0, 2.0])
    #   weights.assign([3, 4]) # => [3.0, 4.0]
    #   weights.assign(0)      # raises Tf::InvalidArgumentError
    def assign(value) = run_assignment(:AssignVariableOp, value)

    # As `assign`, but adds to the value. `delta` must have the whole shape: it does not broadcast.
    #
    # Ruby's `variable += delta` is no substitute, since it only points the name at a new tensor.
    #
    # @example
    #   Tf::Variable.new(1).assign_add(2) # => 3
    def assign_add(delta) = run_assignment(:AssignAddVariableOp, delta)

    # As `assign_add`, but subtracts from the value.
    def assign_sub(delta) = run_assignment(:AssignSubVariableOp, delta)

    # The number of axes: 0 for a scalar.
    def num_dims = @shape.size
    alias rank num_dims

    # The number of elements over all axes.
    def element_count = @shape.reduce(1, :*)

    # The current elements as plain Ruby values, as `Tensor#value` gives them. A traced function
    # does not know them yet, so there it raises FailedPreconditionError.
    def value = current.value

    # As `value`, but always an Array, even for a scalar.
    def to_a = current.to_a

    # The current elements as a String of row-major, little-endian bytes.
    def to_binary = current.to_binary

    # How many bytes the elements take, as `Tensor#byte_size` counts them.
    def byte_size = current.byte_size

    # A copy of the current value as a Numo array, as `Tensor#numo` gives it.
    def numo = current.numo

    # The full name of the device that its value is read on.
    def device = current.device

    # The name, the shape, the dtype and the current elements.
    def inspect
      title = "#{self.class} #{@name.inspect}#{" trainable=false" unless @trainable}"
      TensorMethods.describe(Dispatch::Scope.eagerly { read_value }, title)
    end

    # @api private
    def encode_with(coder)
      if weight_constraint && !weight_constraint.respond_to?(:encode_with)
        raise UnimplementedError, "YAML cannot hold the variable's constraint, which is a " \
                                  "#{weight_constraint.class}; store its read_value"
      end

      marshal_dump.zip(YAML_KEYS) { |field, key| coder[key] = field }
    end

    # @api private
    def init_with(coder) = marshal_load(coder.map.values_at(*YAML_KEYS))

    private

    # Marshal and YAML give a new variable with the same value.
    def marshal_dump
      value = Dispatch::Scope.eagerly { read_value }
      [Serialization::StoredTensor::VERSION, value, name, trainable, *[weight_constraint].compact]
    end

    def marshal_load(fields)
      Serialization::StoredTensor.check_version(fields, "variable")
      _version, value, name, trainable, constraint = fields
      @weight_constraint = constraint if constraint
      initialize(value, name:, trainable:)
    end

    # A copy is a new variable with the same value.
    def initialize_copy(original)
      initialize(Dispatch::Scope.eagerly { original.read_value }, name:, trainable:)
    end

    def same_values?(other) = current == other

    # Beside a Graph that is being built, the variable has its value already. Inside a traced
    # function it is not known yet, and the symbolic read says so.
    def current
      in_graph = Dispatch::Scope.current.builder&.for_session?
      in_graph ? Dispatch::Scope.eagerly { read_value } : read_value
    end

    def run_assignment(type, value)
      node = op(type, handle, Dispatch::Shapes.enforce(@shape, value), @op_attrs)
      # Only in a Graph does an assignment give a node.
      return self unless node

      read = bind_op(:ReadVariableOp, handle, @op_attrs)
      Dispatch::Scope.current.dispatch(read, Operation.hints(after: [node]))
    end
  end
end
