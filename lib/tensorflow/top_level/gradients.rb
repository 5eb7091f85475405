# frozen_string_literal: true

# Gradients of the user's own. The classes behind them load at first use.
module TensorFlow
  class << self
    # Returns a lambda that computes what the block does, and has the gradient that you give it.
    #
    # The block returns a pair: its result, and a lambda from the result's gradient to the gradient
    # of each tensor argument. If the block reads trainable variables that are not its arguments,
    # that lambda must also take them as `variables:`, and return a pair of the arguments' gradients
    # and the variables'.
    #
    # @example
    #   rounded = Tf.custom_gradient { |x| [Tf.round(x), ->(upstream) { upstream }] }
    #   x = Tf::Variable.new(1.4)
    #   tape = Tf::GradientTape.new
    #   y = tape.record { rounded.call(x) * 5 } # => 5.0
    #   tape.gradient(y, x)                     # => 5.0
    def custom_gradient(&body)
      raise ArgumentError, "Tf.custom_gradient needs a block" unless body

      Loading.load(:transforms)
      ->(*arguments, **keywords) { Autodiff::CustomGradient.new(arguments).call(keywords, body) }
    end
  end
end
