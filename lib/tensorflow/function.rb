# frozen_string_literal: true

require_relative "concrete_function"

module TensorFlow
  # A block that runs as a TensorFlow function. It is traced once for each set of dtypes and shapes; an argument
  # that is not a tensor is fixed into the trace, so each new value of one traces again.
  class Function
    MAX_TRACES = 64
    # It warns, once, when this many of the last RECENT_CALLS calls had to trace.
    NOISY_TRACES = 5
    RECENT_CALLS = 10
    private_constant :MAX_TRACES, :NOISY_TRACES, :RECENT_CALLS

    # How many times the block has been traced.
    attr_reader :trace_count

    # With `reduce_retracing:`, a third shape gets a trace in which the dimensions that have varied are unknown.
    def initialize(jit_compile: false, input_signature: nil, reduce_retracing: false, &block)
      raise ArgumentError, "Tf.function needs a block" unless block
      unless input_signature.nil? || (input_signature.is_a?(Array) && Dispatch::Structure.flatten(input_signature).all?(TensorSpec))
        raise InvalidArgumentError, "input_signature must be an Array of TensorSpec, one for each argument"
      end

      @block = block
      @jit_compile = jit_compile ? true : false
      @signature = input_signature
      @reduce_retracing = reduce_retracing
      @traces = {}
      @lock = Concurrency::Lock.new
      @calls = @trace_count = 0
      @traced_at = []
    end

    def call(*arguments, **keywords)
      @calls += 1
      inputs = []
      specs = @signature ? conform(arguments, inputs) : describe(arguments, inputs)
      find(specs, keywords.empty? ? keywords : describe(sorted(keywords), inputs)).invoke(inputs)
    end
    alias [] call

    def to_proc = method(:call).to_proc

    # The trace for these arguments, among which a TensorSpec may stand for a tensor.
    def concrete_function(*arguments, **keywords)
      inputs = []
      arguments = @signature if @signature && arguments.empty?
      find(describe(arguments, inputs), describe(sorted(keywords), inputs))
    end

    # @api private
    # For an export: each spec's name, or else its parameter's. nil without an input_signature.
    def input_names
      @signature&.each_with_index&.flat_map do |specs, position|
        _, parameter = @block.parameters[position]
        spec_names(specs, parameter&.match?(/\A[a-z]/) ? parameter.name : "input_#{position}")
      end
    end

    # @api private
    # Yields its block, and gives an untraced function of the block that comes back. That may be itself.
    def with_block
      block = yield @block
      return self if block.equal?(@block)

      Function.new(jit_compile: @jit_compile, input_signature: @signature, reduce_retracing: @reduce_retracing, &block)
    end

    def inspect = "#<#{self.class} #{@block.source_location&.join(":")} traces=#{@trace_count}>"

    private

    # Stands for a tensor in a cache key. Hashes are equal in any order, so it also has its place among the inputs.
    Slot = Struct.new(:dtype, :shape, :position) { include Dispatch::Structure::TensorLike }
    private_constant :Slot

    def sorted(keywords) = Dispatch::Structure.sorted_hash(keywords)

    # The names of one argument's specs. Those that have none are named after their key, or after `base`.
    def spec_names(specs, base)
      case specs
      when TensorSpec then [specs.name || base]
      when Array then Dispatch::Structure.flatten(specs).each_with_index.map { |spec, index| spec.name || "#{base}_#{index}" }
      else
        Dispatch::Structure.entries(specs).flat_map do |key, inner|
          Dispatch::Structure.flatten(inner).map { |spec| spec.name || key.to_s }
        end
      end
    end

    # The structure with a Slot for each tensor. The tensors themselves are added to `inputs`.
    def describe(structure, inputs)
      Dispatch::Structure.map(structure) do |leaf|
        leaf = Native.convert(leaf, nil) if Dispatch::NumoBridge.array?(leaf)
        next Slot.new(leaf.dtype, leaf.shape, (inputs << leaf).size) if leaf.is_a?(Tensor) || leaf.is_a?(TensorSpec)

        leaf.is_a?(String) ? -leaf : leaf
      end
    end

    def conform(arguments, inputs)
      values = Dispatch::Structure.flatten_like(@signature, arguments) or
        raise InvalidArgumentError, "the arguments do not match the input_signature #{@signature}"
      Dispatch::Structure.flatten(@signature).zip(values) { |spec, value| inputs << spec.convert(value) }
      describe(@signature, [])
    end

    def find(*key)
      @traces[key] || @lock.synchronize do
        key = relaxed(key) if @reduce_retracing && @traces.size > 1
        @traces[key] || remember(key, ConcreteFunction.new(trace(*key), jit_compile: @jit_compile))
      end
    end

    def relaxed(key)
      earlier = @traces.keys.filter_map { |other| Dispatch::Structure.flatten_like(key, other) }
      leaves = Dispatch::Structure.flatten(key).each_with_index.map do |leaf, index|
        next leaf unless leaf.is_a?(Slot)

        shapes = earlier.map { _1[index] }.grep(Slot).map(&:shape).select { _1&.size == leaf.shape&.size }
        Slot.new(leaf.dtype, loosen(leaf.shape, shapes), leaf.position)
      end
      Dispatch::Structure.pack(key, leaves)
    end

    def loosen(shape, others) = others.reduce(shape) { |common, other| Dispatch::Shapes.common(common, other) }

    # One that captured a tensor of an enclosing trace is of no use outside it.
    def remember(key, function)
      return function if function.captured_inputs.any?(SymbolicTensor)

      @traces.shift if @traces.size >= MAX_TRACES
      @traces[key] = function
    end

    # Variables made on the first run must not be made again: eagerly, each call would start from new ones.
    def trace(arguments, keywords)
      note_trace
      result = trace_once(arguments, keywords)
      result = trace_once(arguments, keywords) if result.builder.created_variables.any?
      return result if result.builder.created_variables.empty?

      raise FailedPreconditionError, "this function makes a new Variable on each call; make it outside, or with ||="
    end

    def trace_once(*structure)
      # A trap handler shares the fiber that it interrupts. After a fork, another thread's mark may still be here.
      mark = [Fiber.current, Concurrency::Trap.running?, structure]
      recursive = @tracing.eql?(mark)
      raise FailedPreconditionError, "a traced function cannot call itself; use Tf.while_loop" if recursive

      begin
        outer = @tracing
        @tracing = mark
        Tracing::Trace.new(Dispatch::Structure.flatten(structure).grep(Slot)) do |placeholders|
          remaining = placeholders.dup
          arguments, keywords = Dispatch::Structure.map(structure) { |leaf| leaf.is_a?(Slot) ? remaining.shift : leaf }
          @block.call(*arguments, **keywords)
        end
      ensure
        @tracing = outer
      end
    end

    def note_trace
      @trace_count += 1
      return unless @traced_at

      @traced_at = @traced_at.select { |call| call > @calls - RECENT_CALLS } << @calls
      return if @traced_at.size < NOISY_TRACES

      @traced_at = nil
      warn "#{inspect} keeps retracing, which is slow. Pass tensors instead of Ruby values, " \
           "and give input_signature: if the shapes vary."
    end
  end
end
