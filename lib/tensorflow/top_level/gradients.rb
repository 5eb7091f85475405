# frozen_string_literal: true

# Gradients of the user's own. The classes behind them load at first use.
module TensorFlow
  class << self
    # Returns a lambda. The block returns its result and a lambda from that result's gradient to its arguments'.
    def custom_gradient(&body)
      raise ArgumentError, "Tf.custom_gradient needs a block" unless body

      Loading.load(:transforms)
      ->(*arguments, **keywords) { Autodiff::CustomGradient.new(arguments).call(keywords, body) }
    end
  end
end
