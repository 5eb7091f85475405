# frozen_string_literal: true

# Traced functions. The classes behind them load at first use.
module TensorFlow
  class << self
    def function(jit_compile: false, input_signature: nil, reduce_retracing: false, &block)
      Tf::Function.new(jit_compile:, input_signature:, reduce_retracing:, &block)
    end
  end
end
