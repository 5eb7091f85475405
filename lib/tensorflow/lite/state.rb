# frozen_string_literal: true

module TensorFlow
  module Lite
    # What an interpreter and its tensors share. Values are ordinary tensors, copied in and out at `invoke`.
    class State
      attr_reader :signature

      def initialize(source, key)
        @source = source
        @lock = Concurrency::Lock.new
        @signature = choose(source.signatures, key)
        @runner = source.compile
        @input_shapes = @signature.inputs.map(&:shape)
        @output_shapes = @signature.outputs.map(&:shape)
        @inputs = []
      end

      def closed? = @source.nil?

      def open
        @lock.synchronize { closed? ? raise(FailedPreconditionError, "this interpreter is closed") : yield }
      end

      def close
        @lock.synchronize do
          drop_runner
          @source = @inputs = @outputs = nil
        end
      end

      # LiteRT hears of it only when all inputs have had their turn, as the shapes in between may not agree.
      def resize(index, shape)
        shape = Native.shape(shape)
        unless shape&.all? { |size| size&.positive? }
          raise InvalidArgumentError, "each dimension must be at least 1, got #{shape.inspect}"
        end

        open do
          @inputs[index] = @outputs = @output_shapes = nil unless @input_shapes[index] == shape
          @input_shapes[index] = shape
        end
      end

      def shape(side, index) = open { (side == :inputs ? @input_shapes : output_shapes)[index].dup }

      def write(index) = open { @inputs[index] = yield(@input_shapes[index]) }

      def read(side, index)
        open do
          next input(index) if side == :inputs

          @outputs&.at(index) or raise FailedPreconditionError, "output #{index} has no value yet; call invoke first"
        end
      end

      def invoke
        open do
          @outputs = nil
          # Shapes that do not agree are refused here, where that costs the model none of its state.
          output_shapes
          @outputs = run(@input_shapes.each_index.map { |index| input(index) })
          @output_shapes = @outputs.map(&:shape)
        end
      end

      def reset
        open do
          drop_runner
          @has_state = false
        end
      end

      private

      def choose(signatures, key)
        found = signatures.find { _1.key == (key || "serving_default").to_s } || (signatures.first unless key)
        found or raise NotFoundError, "the model has no signature #{key.inspect}; it has #{signatures.map(&:key)}"
      end

      def input(index) = @inputs[index] ||= Tf.zeros(@input_shapes[index], dtype: @signature.inputs[index].dtype)

      def output_shapes = @output_shapes ||= runner.resize(@signature.index, @input_shapes)

      # A runner whose run has failed cannot be used again.
      def run(inputs)
        own = runner
        begin
          @has_state = @source.keeps_state?
          own.run(@signature.index, inputs)
        rescue Error
          drop_runner
          raise
        end
      end

      # A runner's threads do not survive a fork.
      def runner
        drop_runner if @runner&.inherited?
        return @runner if @runner
        return @runner = @source.compile unless @has_state

        raise FailedPreconditionError, "the model's state was lost in a failed run or a fork; " \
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
