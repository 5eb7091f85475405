# frozen_string_literal: true

module TensorFlow
  module Lite
    # What an interpreter and its tensors share. Values are ordinary tensors, which are copied into
    # LiteRT and out again at `invoke`. A `side` is :inputs or :outputs.
    class State
      attr_reader :signature

      def initialize(source, key)
        @source = source
        @lock = Concurrency::Lock.new
        @signature = key ? find_signature(source.signatures, key) : source.default_signature
        @runner = source.compile(signature: @signature)
        @input_shapes = @signature.inputs.map(&:shape)
        @output_shapes = @signature.outputs.map(&:shape)
        @inputs = []
        @outputs = nil
        # Whether a run has left state in the runner, which a new one would lack.
        @has_state = false
      end

      def closed? = @source.nil?

      # No other thread can close or change it during the block.
      def while_open
        @lock.synchronize do
          raise FailedPreconditionError, "this interpreter is closed" if closed?

          yield
        end
      end

      def close
        @lock.synchronize do
          drop_runner
          @source = @inputs = @outputs = nil
        end
      end

      # LiteRT gets the shapes only when it needs them. Until every input has been resized, they may
      # not agree with each other.
      def resize(index, shape)
        shape = Native.shape(shape)
        unless shape&.all? { |size| size&.positive? }
          raise InvalidArgumentError, "each dimension must be at least 1, got #{shape.inspect}"
        end

        while_open do
          @inputs[index] = @outputs = @output_shapes = nil unless @input_shapes[index] == shape
          @input_shapes[index] = shape
        end
      end

      def shape(side, index)
        while_open do
          shapes = side == :inputs ? @input_shapes : output_shapes
          shapes[index].dup
        end
      end

      # The block gets the input's shape, and gives its value.
      def write(index) = while_open { @inputs[index] = yield(@input_shapes[index]) }

      def read(side, index) = while_open { side == :inputs ? input(index) : output(index) }

      def invoke
        while_open do
          @outputs = nil
          # Shapes that do not agree are refused here, where that costs the model none of its state.
          output_shapes
          @outputs = run(@input_shapes.each_index.map { |index| input(index) })
          @output_shapes = @outputs.map(&:shape)
        end
      end

      def reset
        while_open do
          drop_runner
          @has_state = false
        end
      end

      private

      def find_signature(signatures, key)
        found = signatures.find { |signature| signature.key == key.to_s }
        return found if found

        raise NotFoundError,
              "the model has no signature #{key.inspect}; it has #{signatures.map(&:key)}"
      end

      def input(index)
        @inputs[index] ||= Tf.zeros(@input_shapes[index], dtype: @signature.inputs[index].dtype)
      end

      def output(index)
        return @outputs[index] if @outputs

        raise FailedPreconditionError, "output #{index} has no value yet; call invoke first"
      end

      def output_shapes = @output_shapes ||= runner.resize(@signature.index, @input_shapes)

      def run(inputs)
        current = runner
        @has_state = @source.keeps_state?
        current.run(@signature.index, inputs)
      end

      def runner
        drop_runner if @runner&.spent?
        @runner ||= new_runner
      end

      def new_runner
        return @source.compile unless @has_state

        raise FailedPreconditionError,
              "the model's state was lost in a failed run, an interrupted one or a fork; " \
              "call reset_all_variables to start again"
      end

      def drop_runner
        runner = @runner
        @runner = nil
        runner&.close
      end
    end
    private_constant :State
  end
end
