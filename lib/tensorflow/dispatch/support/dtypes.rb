# frozen_string_literal: true

module TensorFlow
  module Dispatch
    module Support
      # Making tensors, and asking and changing their dtypes.
      module Dtypes
        private

        def tensor(value, dtype = nil) = Native.convert(value, dtype)

        # Tensors of one dtype: plain values take that of any tensor among them.
        def unify(*values) = Native.unify(values)

        # Plain Integers count as floats where only floats make sense.
        def inexact(value)
          result = tensor(value)
          tensor?(value) || !integer?(result) ? result : tensor(value, :float)
        end

        def tensor?(value) = value.is_a?(Tensor) || value.is_a?(Readable)
        def float?(x) = FLOATS.include?(x.dtype)
        def complex?(x) = COMPLEX.key?(x.dtype)
        def integer?(x) = INTEGER_RANGES.key?(x.dtype)
        def real_dtype(x) = COMPLEX.fetch(x.dtype, x.dtype)

        def cast_to(x, dtype)
          x = tensor(x)
          x.dtype == dtype ? x : op(:Cast, x, DstT: dtype)
        end

        # Casts a tensor, and converts a plain value straight to the dtype.
        def as_dtype(value, dtype) = tensor?(value) ? cast_to(value, dtype) : tensor(value, dtype)
      end
    end
  end
end
