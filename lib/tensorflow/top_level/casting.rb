# frozen_string_literal: true

# Changing dtypes.
module TensorFlow
  class << self
    # `x` converted to another dtype.
    #
    # A cast loses what does not fit, without an error: a float drops its fraction, an integer wraps
    # around, and a complex number drops its imaginary part. See also `saturate_cast`. Plain Floats
    # become `:float` first, so use `constant` with `dtype:` to keep a double's digits.
    #
    # @example
    #   Tf.cast([1.9, -1.9], :int32) # => [1, -1]
    #   Tf.cast([0, 2], :bool)       # => [false, true]
    #   Tf.cast(257, :uint8)         # => 1
    def cast(x, dtype) = cast_to(x, Native.dtype(dtype))

    # As `cast`, but a value beyond the new dtype's range becomes the nearest one within it.
    #
    # @example
    #   Tf.saturate_cast([-5, 100, 257], :uint8) # => [0, 100, 255]
    def saturate_cast(value, dtype)
      value = tensor(value)
      dtype = Native.dtype(dtype)
      return saturate_complex(value, dtype) if complex?(value)

      source = finite_range(value.dtype)
      target = finite_range(dtype)
      if source && target
        value = maximum(value, bound_in(value.dtype, target.begin)) if source.begin < target.begin
        value = minimum(value, bound_in(value.dtype, target.end)) if source.end > target.end
      end
      cast(value, dtype)
    end

    # The same bytes, read as the dtype `type`.
    #
    # A narrower dtype adds a last axis for the pieces of each element. A wider one uses up the last
    # axis, which must hold just the pieces of one element.
    #
    # @example
    #   Tf.bitcast(1.0, :int32) # => 0x3f800000
    #   Tf.bitcast(258, :uint8) # => [2, 1, 0, 0]
    def bitcast(input, type) = op(:Bitcast, input, type:)

    # Complex numbers from their two parts, which broadcast. `:float` parts give `:complex64`, and
    # `:double` parts give `:complex128`.
    #
    # @example
    #   Tf.complex([1.0, 2.0], 3.0) # => [Complex(1.0, 3.0), Complex(2.0, 3.0)]
    def complex(real, imag)
      real, imag = unify(real, imag)
      op(:Complex, real, imag, Tout: real.dtype == :double ? :complex128 : :complex64)
    end

    # A hash of each row of `data`, as a `:uint8` tensor of shape `[rows, 8]`. The hash is not
    # cryptographic, and `"farmhash64"` is the only method.
    #
    # @example
    #   Tf.fingerprint(%w[one two three]).shape # => [3, 8]
    def fingerprint(data, method: "farmhash64") = op(:Fingerprint, data, method.to_s)

    private

    # The significant bits, and the power of two that every finite value stays below.
    def float_format(dtype)
      {half: [11, 16], bfloat16: [8, 128], float: [24, 128], double: [53, 1024]}[dtype]
    end

    # A Range of Integers, or nil for a dtype such as :bool.
    def finite_range(dtype)
      bits, exponent = float_format(Dispatch::Support::COMPLEX.fetch(dtype, dtype))
      return Dispatch::Support::INTEGER_RANGES[dtype] unless bits

      largest = (2**exponent) - (2**(exponent - bits))
      -largest..largest
    end

    # The bound as this dtype holds it, rounded towards zero so that it stays in range.
    def bound_in(dtype, bound)
      bits, = float_format(dtype)
      return bound unless bits

      dropped_bits = [bound.abs.bit_length - bits, 0].max
      magnitude = (bound.abs >> dropped_bits) << dropped_bits
      bound.negative? ? -magnitude : magnitude
    end

    def saturate_complex(value, dtype)
      part_dtype = Dispatch::Support::COMPLEX[dtype]
      real = saturate_cast(Tf::Math.real(value), part_dtype || dtype)
      return real unless part_dtype

      complex(real, saturate_cast(Tf::Math.imag(value), part_dtype))
    end
  end
end
