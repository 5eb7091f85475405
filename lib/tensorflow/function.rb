# frozen_string_literal: true

require_relative "concrete_function"
require_relative "tracing/call_key"
require_relative "tracing/retracing_warning"

module TensorFlow
  # A block that runs as a TensorFlow function, from `Tf.function`.
  #
  # It is traced once for each set of dtypes and shapes. An argument that is not a tensor is fixed
  # into the trace, so each new value of one traces again.
  #
  # @example
  #   double = Tf.function { |x| x * 2 }
  #   double.call(Tf.constant([1, 2])) # => [2, 4]
  #   double.call(Tf.constant([3, 4])) # => [6, 8]
  #   double.trace_count               # => 1
  class Function
    MAX_TRACES = 64
    private_constant :MAX_TRACES

    # How many times the block has been traced.
    attr_reader :trace_count

    # `jit_compile:` compiles each trace with XLA. `input_signature:` has a TensorSpec for each
    # argument, and makes one trace serve all calls. With `reduce_retracing:`, a third shape gets a
    # trace in which the dimensions that have varied are unknown.
    def initialize(jit_compile: false, input_signature: nil, reduce_retracing: false, &block)
      raise ArgumentError, "Tf.function needs a block" unless block

      check_signature(input_signature) unless input_signature.nil?
      @block = block
      @jit_compile = jit_compile ? true : false
      @signature = input_signature
      @takes_composites = Dispatch::Composites.any?(input_signature)
      @reduce_retracing = reduce_retracing
      @traces = {}
      @lock = Concurrency::Lock.new
      @call_count = 0
      @trace_count = 0
      @retracing = Tracing::RetracingWarning.new
    end

    # Runs the trace that fits these arguments, tracing the block first if there is none.
    def call(*arguments, **keywords)
      @call_count += 1
      inputs = []
      arguments = @signature ? conform(arguments, inputs) : Tracing::CallKey.of(arguments, inputs)
      keywords = Tracing::CallKey.of_keywords(keywords, inputs) unless keywords.empty?
      find([arguments, keywords]).invoke(inputs)
    end
    alias [] call

    # Lets the function stand as a block, as in `rows.map(&function)`.
    def to_proc = method(:call).to_proc

    # The trace for these arguments, among which a TensorSpec may stand for a tensor.
    #
    # @example
    #   double = Tf.function { |x| x * 2 }
    #   double.concrete_function(Tf::TensorSpec.new([nil])).call([1, 2]) # => [2.0, 4.0]
    def concrete_function(*arguments, **keywords)
      arguments = @signature if @signature && arguments.empty?
      inputs = []
      find([Tracing::CallKey.of(arguments, inputs), Tracing::CallKey.of_keywords(keywords, inputs)])
    end

    # @api private
    def input_signature = @signature

    # @api private
    # For an export: each spec's name, or else its parameter's. nil without an input_signature.
    def input_names
      @signature&.each_with_index&.flat_map do |specs, position|
        _kind, parameter = @block.parameters[position]
        spec_names(specs, parameter&.match?(/\A[a-z]/) ? parameter.name : "input_#{position}")
      end
    end

    # @api private
    # Yields its block, and gives an untraced function of the block that comes back. If that is the
    # same block, it gives itself.
    def with_block
      block = yield @block
      return self if block.equal?(@block)

      Function.new(jit_compile: @jit_compile, input_signature: @signature,
                   reduce_retracing: @reduce_retracing, &block)
    end

    # Where the block was written, and how often it has been traced.
    def inspect = "#<#{self.class} #{@block.source_location&.join(":")} traces=#{@trace_count}>"

    private

    def check_signature(signature)
      return if signature.is_a?(Array) && Dispatch::Structure.flatten(signature).all?(TensorSpec)

      raise InvalidArgumentError,
            "input_signature must be an Array of TensorSpec, one for each argument"
    end

    # The names of one argument's specs. One without a name takes its key, or else `base`.
    def spec_names(specs, base)
      case specs
      when TensorSpec, Dispatch::Structure::Composite then tensor_names(specs, base)
      when Array
        flat = Dispatch::Composites.flatten(specs)
        flat.each_with_index.flat_map { |spec, index| tensor_names(spec, "#{base}_#{index}") }
      else
        Dispatch::Structure.entries(specs).flat_map do |key, inner|
          Dispatch::Composites.flatten(inner).flat_map { |spec| tensor_names(spec, key.to_s) }
        end
      end
    end

    # As in Python, the components of a ragged or a sparse "x" are "x", "x_1" and so on.
    def tensor_names(spec, default)
      name = spec.name || default
      [name, *(1...Dispatch::Structure.flatten(spec).size).map { |place| "#{name}_#{place}" }]
    end

    # Converts the arguments to the signature's specs, adds them to `inputs`, and gives the key.
    def conform(arguments, inputs)
      arguments = Dispatch::Composites.convert(@signature, arguments) if @takes_composites
      values = Dispatch::Structure.flatten_like(@signature, arguments)
      unless values
        raise InvalidArgumentError, "the arguments do not match the input_signature #{@signature}"
      end

      specs = Dispatch::Structure.flatten(@signature)
      specs.zip(values) { |spec, value| inputs << spec.convert(value) }
      Tracing::CallKey.of(@signature, [])
    end

    # A known key takes no lock.
    def find(key)
      @traces[key] || @lock.synchronize do
        key = relax(key) if @reduce_retracing && @traces.size >= exact_traces
        @traces[key] || remember(key, concrete(key))
      end
    end

    def concrete(key)
      ConcreteFunction.new(trace(key), key:, jit_compile: @jit_compile) do
        @lock.synchronize { concrete(key) }
      end
    end

    def relax(key)
      Tracing::CallKey.relax(key, @traces.keys) { |shape, earlier| relax_shape(shape, earlier) }
    end

    # Keras's steps override these three.
    def exact_traces = 2

    def relax_shape(shape, earlier)
      earlier.reduce(shape) { |one, other| Dispatch::Shapes.common(one, other) }
    end

    def warn_of_retracing = @retracing.note_trace(self, @call_count)

    def remember(key, function)
      # One that captured a tensor of an enclosing trace is of no use outside that trace.
      return function if function.captured_inputs.any?(SymbolicTensor)

      @traces.shift if @traces.size >= MAX_TRACES
      @traces[key] = function
    end

    # A block may make variables on its first run only. Run eagerly, one that made them every time
    # would start from new ones on each call, and a trace cannot do that.
    def trace(key)
      @trace_count += 1
      warn_of_retracing
      result = trace_once(key)
      result = trace_once(key) if result.builder.created_variables.any?
      return result if result.builder.created_variables.empty?

      raise FailedPreconditionError,
            "this function makes a new Variable on each call; make it outside, or with ||= on " \
            "something other than an argument, of which the block may get a copy"
    end

    def trace_once(key)
      refusing_recursion(key) do
        Tracing::Trace.new(Tracing::CallKey.slots(key), for_xla: @jit_compile) do |placeholders|
          arguments, keywords = Tracing::CallKey.fill(key, placeholders)
          @block.call(*arguments, **keywords)
        end
      end
    end

    # The same key from the same caller would trace forever. A trap handler is another caller,
    # though it shares the fiber, and so is a thread that was tracing when this process forked.
    def refusing_recursion(key)
      outer = @tracing
      attempt = [Fiber.current, Concurrency::Trap.running?, key]
      if attempt.eql?(outer)
        raise FailedPreconditionError, "a traced function cannot call itself; use Tf.while_loop"
      end

      @tracing = attempt
      yield
    ensure
      @tracing = outer
    end
  end
end
