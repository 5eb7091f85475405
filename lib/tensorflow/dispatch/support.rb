# frozen_string_literal: true

require_relative "support/axes"
require_relative "support/checks"
require_relative "support/dtypes"
require_relative "support/known_values"

module TensorFlow
  module Dispatch
    # The helpers that functions, gradient rules and guards are written with, beside the native
    # `op`. All of them work on symbolic tensors too, whose shapes may be partly unknown.
    module Support
      include Native::Dispatch
      include Axes
      include Checks
      include Dtypes
      include KnownValues

      FLOATS = %i[float double half bfloat16].freeze
      COMPLEX = {complex64: :float, complex128: :double}.freeze
      DIFFERENTIABLE = Native::Dependents.dtypes.to_h { [_1, true] }.freeze
      INTEGER_RANGES = [8, 16, 32, 64].flat_map do |bits|
        [[:"int#{bits}", -(2**(bits - 1))..(2**(bits - 1)) - 1], [:"uint#{bits}", 0..(2**bits) - 1]]
      end.to_h.freeze
    end
  end
end
