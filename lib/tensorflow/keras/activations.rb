# frozen_string_literal: true

module TensorFlow
  module Keras
    # Activations, by the names that layers take.
    module Activations
      class << self
        def linear(x) = x
        def relu(x) = NN.relu(x)
        def relu6(x) = NN.relu6(x)
        def leaky_relu(x) = NN.leaky_relu(x, alpha: 0.2)
        def elu(x) = NN.elu(x)
        def selu(x) = NN.selu(x)
        def gelu(x) = NN.gelu(x)
        def silu(x) = x * sigmoid(x)
        alias swish silu
        def mish(x) = x * tanh(softplus(x))
        def sigmoid(x) = Math.sigmoid(x)
        def hard_sigmoid(x) = relu6(x + 3) / 6
        def hard_silu(x) = x * hard_sigmoid(x)
        alias hard_swish hard_silu
        def tanh(x) = Math.tanh(x)
        def exponential(x) = Math.exp(x)
        def softplus(x) = Math.softplus(x)
        def softsign(x) = NN.softsign(x)
        def softmax(x) = NN.softmax(x)
        def log_softmax(x) = NN.log_softmax(x)

        # A lambda, from a name, nil or anything callable.
        def get(identifier) = identifier.respond_to?(:call) ? identifier : method(known(identifier)).to_proc

        # @api private
        def known(identifier)
          return identifier if identifier.respond_to?(:call)

          names = singleton_methods(false).sort - %i[get known]
          names.find { |name| name.name.casecmp?((identifier || :linear).to_s) } or
            raise NotFoundError, "there is no activation #{identifier.inspect[0, 200]}; there are #{names.join(", ")}"
        end
      end
    end
  end
end
