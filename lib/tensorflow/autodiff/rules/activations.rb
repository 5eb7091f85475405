# frozen_string_literal: true

module TensorFlow
  module Autodiff
    # Activations, biases and losses.
    module Rules
      helpers do
        private

        def through_softmax(g, probabilities)
          (g - op(:Sum, g * probabilities, -1, keep_dims: true)) * probabilities
        end

        # The op's second output is softmax - labels, which only a second derivative differentiates.
        def cross_entropy_gradient((of_loss, of_difference), logits)
          first = of_loss && (op(:ExpandDims, of_loss, -1) * outs.last)
          second = of_difference && through_softmax(of_difference, op(:Softmax, logits))
          [first, second].compact.reduce(:+)
        end
      end

      rule(:Relu) { |g| op(:ReluGrad, g, out) }
      rule(:Relu6) { |g| op(:Relu6Grad, g, out) }
      rule(:LeakyRelu) { |g, x| op(:LeakyReluGrad, g, x, alpha: attr(:alpha)) }
      rule(:Elu) { |g| op(:EluGrad, g, out) }
      rule(:Selu) { |g| op(:SeluGrad, g, out) }
      rule(:Softplus) { |g, x| g * Math.sigmoid(x) }
      rule(:Softsign) { |g, x| g / Math.square(Math.abs(x) + 1) }
      rule(:Softmax) { |g| through_softmax(g, out) }
      rule(:LogSoftmax) { |g| g - (op(:Sum, g, -1, keep_dims: true) * Math.exp(out)) }

      # The gradient ops need rules too, for second derivatives.
      %i[ReluGrad Relu6Grad].each do |type|
        rule(type) { |g, _, y| [op(type, g, y), -> { Tf.zeros_like(y) }] }
      end

      rule(:LeakyReluGrad) do |g, _, x|
        [op(:LeakyReluGrad, g, x, alpha: attr(:alpha)), -> { Tf.zeros_like(x) }]
      end

      %i[EluGrad SeluGrad].each do |type|
        rule(type) { |g, dy, y| [op(type, g, y), -> { Tf.where(y < 0, g * dy, 0) }] }
      end

      rule(:BiasAdd) { |g| [g, -> { op(:BiasAddGrad, g, attrs(:data_format)) }] }
      rule(:BiasAddGrad) { |g, dy| op(:BiasAdd, Tf.zeros_like(dy), g, attrs(:data_format)) }
      rule(:LRN) { |g, x| op(:LRNGrad, g, x, out, attrs(:depth_radius, :bias, :alpha, :beta)) }

      rule(:SparseSoftmaxCrossEntropyWithLogits, several: true) do |gs, logits|
        cross_entropy_gradient(gs, logits)
      end

      rule(:SoftmaxCrossEntropyWithLogits, several: true, broadcasts: true) do |gs, logits|
        of_loss, of_difference = gs
        by_labels = lambda do
          from_loss = of_loss && (op(:ExpandDims, of_loss, -1) * op(:LogSoftmax, logits))
          -[from_loss, of_difference].compact.reduce(:+)
        end
        [-> { cross_entropy_gradient(gs, logits) }, by_labels]
      end
    end
  end
end
