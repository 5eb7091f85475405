# frozen_string_literal: true

module TensorFlow
  module Lite
    # An input or an output of an Interpreter. It stays valid across resizes, and raises after `close`.
    class Tensor
      # @api private
      def initialize(state, side, index)
        @state = state
        @side = side
        @index = index
      end

      def name = slot.name
      def dtype = slot.dtype

      # Inputs and outputs each count from 0.
      def index = @state.open { @index }

      def shape = @state.shape(@side, @index)

      # The shape before any resize, with -1 for an unknown dimension.
      def shape_signature = slot.shape_signature.dup

      def num_dims = shape.size
      def num_elements = shape.reduce(1, :*)
      def num_bytes = num_elements * Dispatch::Scope.eagerly { Tf.zeros([], dtype:).byte_size }
      def quantization_params = QuantizationParams.new(slot.scale, slot.zero_point).freeze

      # Takes nested Arrays or a tensor of exactly its shape. With `quantize:` it takes reals, and clamps them to range.
      def write(values, quantize: false)
        store do |shape|
          next spec(shape, dtype).convert(values) unless quantize && quantized?

          quantized(spec(shape, :double).convert(values.is_a?(TensorFlow::Tensor) ? Tf.cast(values, :double) : values))
        end
      end

      # A `Tf::Tensor` that later calls leave alone; with `dequantize:`, of floats.
      def read(dequantize: false)
        Dispatch::Scope.eagerly do
          values = @state.read(@side, @index)
          dequantize && quantized? ? Tf.cast((Tf.cast(values, :double) - slot.zero_point) * slot.scale, :float) : values
        end
      end

      # Takes a binary String or an IO::Buffer of exactly `num_bytes`.
      def copy_from_buffer(buffer)
        store do |shape|
          check_size(buffer)
          TensorFlow::Tensor.from_binary(buffer.is_a?(String) ? buffer : buffer.get_string, dtype:, shape:)
        end
      end

      # Overwrites such a buffer, and returns it.
      def copy_to_buffer(buffer)
        check_size(buffer)
        read_only = buffer.is_a?(String) ? buffer.frozen? : buffer.readonly?
        raise InvalidArgumentError, "#{label}: the buffer is read-only" if read_only

        buffer.is_a?(String) ? buffer.replace(read.to_binary) : buffer.set_string(read.to_binary)
        buffer
      end

      def inspect
        "#<#{self.class} #{label} #{name.inspect} shape=#{shape} dtype=#{dtype.inspect}>"
      rescue Error => e
        "#<#{self.class} #{label}: #{e.message}>"
      end

      private

      def slot = @state.open { @state.signature[@side][@index] }
      def label = "#{@side.name.chop} #{@index}"
      def quantized? = !slot.scale.zero?
      def spec(shape, dtype) = TensorSpec.new(shape, dtype, name: "#{label} (#{name})")

      def store(&)
        raise InvalidArgumentError, "#{label} cannot be written" unless slot && @side == :inputs

        Dispatch::Scope.eagerly { @state.write(@index, &) }
        self
      end

      # Halves round away from zero, as in LiteRT's own kernels.
      def quantized(reals)
        raise InvalidArgumentError, "#{label}: NaN cannot be quantized" if Tf.reduce_any(Tf::Math.is_nan(reals)).value

        steps = reals / slot.scale
        Tf.saturate_cast((Tf::Math.sign(steps) * Tf::Math.floor(steps.abs + 0.5)) + slot.zero_point, dtype)
      end

      def check_size(buffer)
        unless buffer.is_a?(String) || buffer.is_a?(::IO::Buffer)
          raise InvalidArgumentError, "#{label}: expected a binary String or an IO::Buffer, got #{buffer.class}"
        end

        size = buffer.is_a?(String) ? buffer.bytesize : buffer.size
        raise InvalidArgumentError, "#{label} has #{num_bytes} bytes, and the buffer #{size}" unless size == num_bytes
      end
    end
  end
end
