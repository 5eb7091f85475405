# frozen_string_literal: true

module TensorFlow
  module Formats
    # Runs one function of a Native::FunctionLibrary eagerly: op by op as a Native::Program, or
    # whole as one of TensorFlow's functions. The two may round differently, so only shapes decide.
    class FunctionRunner
      include Dispatch::Support

      # Each kernel costs a program some microseconds more. From this many on, that outweighs
      # handing the call to one of TensorFlow's threads.
      MANY_KERNELS = 16
      # Larger inputs make those microseconds negligible, and the run long enough to want stopping.
      SMALL_BATCH = 8
      SMALL_INPUT = 1 << 18
      # TensorFlow makes several copies of a function's constants, in each process.
      MAX_CONSTANT_BYTES = 1 << 20

      def initialize(library, name)
        @library = library
        @name = name
        # oneDNN gains most from the fusing that only TensorFlow's own run of a function does.
        @program = library.program(name) unless Dispatch::Runtime.onednn?
        @quicker_whole = @program && quicker_whole?(@program)
      end

      # Gives an Array of tensors. The scope in force may have a device, but no tape or trace.
      def run(inputs, captured)
        scope = Dispatch::Scope.current
        return @program.run(inputs + captured) if op_by_op?(scope, inputs)

        scope.perform(bind_op(function, *inputs, *captured), hints).outputs
      end

      private

      def quicker_whole?(program)
        program.follows_shapes? && program.kernel_count >= MANY_KERNELS &&
          program.constant_bytes <= MAX_CONSTANT_BYTES
      end

      def op_by_op?(scope, inputs)
        @program && scope.device.nil? && !(@quicker_whole && inputs.all? { |x| small?(x) })
      end

      def small?(x) = x.element_count <= SMALL_INPUT && (x.shape.first || 1) <= SMALL_BATCH
      def function = @function ||= @library.function(@name)

      def hints = @hints ||= Operation.hints(endless: may_never_end?)
      def may_never_end? = @library.op_types([@name]).any?(Dispatch::Guards::MAY_NEVER_END)
    end
  end
end
