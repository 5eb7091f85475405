# frozen_string_literal: true

# Changing dtypes.
module TensorFlow
  define_ops "input", stop_gradient: :StopGradient, guarantee_const: :GuaranteeConst, identity_n: :IdentityN
  define_ops "x, y", realdiv: :RealDiv, truncatediv: :TruncateDiv, truncatemod: :TruncateMod

  class << self
    def identity(input) = op(:Identity, input)

    def cast(x, dtype) = cast_to(x, Native.dtype(dtype))

    # As `cast`, but values beyond the new dtype's range become its nearest value.
    def saturate_cast(value, dtype)
      value = tensor(value)
      dtype = Native.dtype(dtype)
      return saturate_complex(value, dtype) if complex?(value)

      source, target = [value.dtype, dtype].map { |type| finite_range(type) }
      if source && target
        value = maximum(value, inward(target.begin, value)) if source.begin < target.begin
        value = minimum(value, inward(target.end, value)) if source.end > target.end
      end
      cast(value, dtype)
    end

    def bitcast(input, type) = op(:Bitcast, input, type:)

    def complex(real, imag)
      real, imag = unify(real, imag)
      op(:Complex, real, imag, Tout: real.dtype == :double ? :complex128 : :complex64)
    end

    def fingerprint(data, method: "farmhash64") = op(:Fingerprint, data, method.to_s)

    private

    def float_format(dtype) = {half: [11, 16], bfloat16: [8, 128], float: [24, 128], double: [53, 1024]}[dtype]

    def finite_range(dtype)
      bits, exponent = float_format(Dispatch::Support::COMPLEX.fetch(dtype, dtype))
      return Dispatch::Support::INTEGER_RANGES[dtype] unless bits

      largest = (2**exponent) - (2**(exponent - bits))
      -largest..largest
    end

    # The bound as x's dtype holds it, rounded towards zero so that it stays in range.
    def inward(bound, x)
      bits, = float_format(x.dtype)
      dropped = bits ? [bound.abs.bit_length - bits, 0].max : 0
      ((bound.abs >> dropped) << dropped) * (bound <=> 0)
    end

    def saturate_complex(value, dtype)
      part = Dispatch::Support::COMPLEX[dtype] or return saturate_cast(Tf::Math.real(value), dtype)
      complex(saturate_cast(Tf::Math.real(value), part), saturate_cast(Tf::Math.imag(value), part))
    end
  end
end
