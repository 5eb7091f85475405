# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # Puts the axes of each sample in another order.
      #
      # @example
      #   Tf::Keras::Layers::Permute.new([2, 1]).call([[[1, 2, 3]]]) # => [[[1], [2], [3]]]
      class Permute < Layer
        Declaration.write(self) do
          order = lambda do |dims, checks|
            whole = dims.is_a?(Array) && ([*1..dims.size] - dims).empty?
            whole ? dims.dup : checks.refuse(dims, "an Array of 1, 2 and so on, in any order")
          end
          settings dims: order
          suits_xla
        end

        def initialize(dims, **options)
          super(dims:, **options)
        end

        # The input's axes, in their new order. The batch is axis 0, and is left out.
        def dims = State.of(self)[:dims]

        # Takes a batch of samples that have as many axes as `dims` lists.
        def call(inputs)
          if inputs.shape && inputs.shape.size != dims.size + 1
            Backend.invalid!("dims #{dims} do not fit shape #{inputs.shape} with its batch")
          end

          Tf.transpose(inputs, perm: [0, *dims])
        end
      end
    end
  end
end
