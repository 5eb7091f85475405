# frozen_string_literal: true

module TensorFlow
  module Lite
    # What an interpreter and its tensors share. Values are ordinary tensors, copied in and out at `invoke`.
    class State
      attr_reader :signature

      def initialize(source, key)
        @source = source
        @lock = Lock.new
        @signature = choose(Source.signatures(runner), key)
        @input_shapes, @output_shapes = runner.resize(@signature.index, [])
        @inputs = []
      end

      def closed? = @source.nil?

      def open
        @lock.synchronize { closed? ? raise(FailedPreconditionError, "this interpreter is closed") : yield }
      end

      def close
        @lock.synchronize do
          @runner&.close
          @source = @runner = @inputs = @outputs = nil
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
          @outputs = with_runner { |runner| runner.run(@signature.index, @input_shapes.each_index.map { input(_1) }) }
          @output_shapes = @outputs.map(&:shape)
        end
      end

      private

      def choose(signatures, key)
        found = signatures.find { _1.key == (key || "serving_default").to_s } || (signatures.first unless key)
        found or raise NotFoundError, "the model has no signature #{key.inspect}; it has #{signatures.map(&:key)}"
      end

      def input(index) = @inputs[index] ||= Tf.zeros(@input_shapes[index], dtype: @signature.inputs[index].dtype)

      def output_shapes
        @output_shapes ||= with_runner { |runner| runner.resize(@signature.index, @input_shapes).last }
      end

      # A runner's threads do not survive a fork.
      def runner
        @runner = nil if @runner&.inherited?
        @runner ||= @source.compile
      end

      # One that has failed may be half resized.
      def with_runner
        yield runner
      rescue Error
        @runner&.close
        @runner = nil
        raise
      end
    end
    private_constant :State
  end
end
