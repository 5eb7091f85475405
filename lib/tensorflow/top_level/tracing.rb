# frozen_string_literal: true

# Traced functions. The classes behind them load at first use.
module TensorFlow
  class << self
    # Returns a Function, which runs the block once on symbolic tensors to record its ops. Later
    # calls with the same dtypes and shapes run that trace inside TensorFlow, without the block.
    #
    # Ruby's `if`, `while` and side effects happen only while tracing; see `cond` and `while_loop`.
    #
    # `jit_compile:` compiles each trace with XLA. `input_signature:` has a TensorSpec for each
    # argument, and makes one trace serve all calls. With `reduce_retracing:`, a third shape gets a
    # trace in which the dimensions that have varied are unknown.
    #
    # @example
    #   length = Tf.function { |x| Tf.sqrt((x * x).sum) }
    #   length.call(Tf.constant([3.0, 4.0])) # => 5.0
    def function(jit_compile: false, input_signature: nil, reduce_retracing: false, &block)
      Tf::Function.new(jit_compile:, input_signature:, reduce_retracing:, &block)
    end
  end
end
