# frozen_string_literal: true

module TensorFlow
  module Lite
    # An input or an output of an {Interpreter}. It stays valid across resizes, and raises once the
    # interpreter is closed.
    #
    # @example
    #   input = Tf::Lite::Interpreter.new("models/int8.tflite").input_tensors[0]
    #   [input.dtype, input.shape] # => [:int8, [1, 4]]
    #   input.write([[-5, 0, 0.5, 5]], quantize: true).read # => [[-128, -1, 63, 127]]
    class Tensor
      # @api private
      def initialize(state, side, index)
        @state = state
        @side = side
        @index = index
      end

      # The tensor's name in the model's graph.
      def name = slot.name

      # The type of its elements, such as `:float` or `:int8`.
      def dtype = slot.dtype

      # Its place among the inputs, or among the outputs. Both count from 0.
      def index = @state.while_open { @index }

      # Its present shape. That of an output follows the inputs' shapes, and may change in a run.
      def shape = @state.shape(@side, @index)

      # The shape that the model declares, with -1 for an unknown dimension.
      def shape_signature = slot.shape_signature.dup

      # The number of dimensions.
      def num_dims = shape.size

      # The number of elements at its present shape.
      def num_elements = shape.reduce(1, :*)

      # The size of its elements in bytes, at its present shape.
      def num_bytes = num_elements * Dispatch::Scope.eagerly { Tf.zeros([], dtype:).byte_size }

      # Its {QuantizationParams}.
      def quantization_params = QuantizationParams.new(slot.scale, slot.zero_point).freeze

      # Sets an input from nested Arrays or a tensor, of exactly its shape. With `quantize: true` a
      # quantized input takes real numbers, which are clamped to its range.
      def write(values, quantize: false)
        store do |shape|
          if quantize && quantized?
            to_quantized(as_reals(values, shape))
          else
            spec(shape, dtype).convert(values)
          end
        end
      end

      # Its value, as a {TensorFlow::Tensor} that later runs leave alone. With `dequantize: true` a
      # quantized tensor gives the floats that it stands for.
      def read(dequantize: false)
        Dispatch::Scope.eagerly do
          values = @state.read(@side, @index)
          dequantize && quantized? ? from_quantized(values) : values
        end
      end

      # Sets an input from a binary String or an `IO::Buffer` of exactly {#num_bytes}.
      def copy_from_buffer(buffer)
        store do |shape|
          check_buffer(buffer)
          bytes = buffer.is_a?(String) ? buffer : buffer.get_string
          TensorFlow::Tensor.from_binary(bytes, dtype:, shape:)
        end
      end

      # Overwrites a String or an `IO::Buffer` of exactly {#num_bytes}, and returns it.
      def copy_to_buffer(buffer)
        check_buffer(buffer)
        read_only = buffer.is_a?(String) ? buffer.frozen? : buffer.readonly?
        raise InvalidArgumentError, "#{label}: the buffer is read-only" if read_only

        buffer.is_a?(String) ? buffer.replace(read.to_binary) : buffer.set_string(read.to_binary)
        buffer
      end

      # Shows its place, name, shape and dtype.
      def inspect
        "#<#{self.class} #{label} #{name.inspect} shape=#{shape} dtype=#{dtype.inspect}>"
      rescue Error => e
        "#<#{self.class} #{label}: #{e.message}>"
      end

      private

      def slot = @state.while_open { @state.signature[@side][@index] }
      def label = "#{@side == :inputs ? "input" : "output"} #{@index}"
      def quantized? = !slot.scale.zero?
      def spec(shape, dtype) = TensorSpec.new(shape, dtype, name: "#{label} (#{name})")

      def store(&)
        @state.while_open do
          raise InvalidArgumentError, "#{label} cannot be written" unless @side == :inputs

          Dispatch::Scope.eagerly { @state.write(@index, &) }
        end
        self
      end

      def as_reals(values, shape)
        return spec(shape, :double).convert(values) unless values.is_a?(TensorFlow::Tensor)

        spec(shape, values.dtype).convert(values)
      end

      # These two use only ops that the gem computes itself, on pieces small enough for that.
      def to_quantized(reals)
        Dispatch::PlainBytes.map_pieces(reals) do |piece|
          steps = without_nan(to_doubles(piece)) / slot.scale
          # Halves round away from zero, as in LiteRT's own kernels.
          distance = Tf::Math.floor(steps.abs + 0.5)
          rounded = Tf.where(steps < 0, -distance, distance)
          Tf.saturate_cast(rounded + slot.zero_point, dtype)
        end
      end

      def from_quantized(values)
        Dispatch::PlainBytes.map_pieces(values) do |piece|
          steps = Tf.cast(piece, :double) - slot.zero_point
          Tf.cast(steps * slot.scale, :float)
        end
      end

      # A cast of halves, of NaN or of a subnormal float would need TensorFlow.
      def to_doubles(piece)
        is_narrow = piece.dtype != :double && Dispatch::Support::FLOATS.include?(piece.dtype)
        is_narrow ? Native.convert(piece.value, :double) : Tf.cast(piece, :double)
      end

      def without_nan(reals)
        return reals unless Tf.reduce_any(Tf::Math.is_nan(reals)).value

        raise InvalidArgumentError, "#{label}: NaN cannot be quantized"
      end

      def check_buffer(buffer)
        unless buffer.is_a?(String) || buffer.is_a?(::IO::Buffer)
          raise InvalidArgumentError,
                "#{label}: expected a binary String or an IO::Buffer, got #{buffer.class}"
        end
        size = buffer.is_a?(String) ? buffer.bytesize : buffer.size
        return if size == num_bytes

        raise InvalidArgumentError, "#{label} has #{num_bytes} bytes, and the buffer #{size}"
      end
    end
  end
end
