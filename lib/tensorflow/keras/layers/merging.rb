# frozen_string_literal: true

module TensorFlow
  module Keras
    # The layers that make one tensor of several.
    module Layers
      # Takes an Array of tensors. A subclass defines `merge`.
      class Merge < Layer
        def call(inputs)
          invalid!("it takes an Array of tensors") unless inputs.is_a?(Array) && inputs.any?
          merge(inputs.map(&:dtype).uniq.one? ? inputs : inputs.map { |x| floats(x) })
        end

        private

        # A tensor of lower rank gets new axes after its batch.
        def broadcastable(inputs)
          rank = inputs.map { |x| rank_of(x) }.max
          inputs.map { |x| (rank - x.num_dims).times.reduce(x) { |wider, _| Tf.expand_dims(wider, 1) } }
        end
      end

      # Add, Subtract, Multiply, Maximum and Minimum, each by its namesake in Math.
      %i[add subtract multiply maximum minimum].each do |function|
        const_set(function.capitalize, Class.new(Merge) do
          define_method(:merge) { |inputs| broadcastable(inputs).reduce { |x, y| Math.public_send(function, x, y) } }
          private :merge
        end)
      end

      # The mean of the tensors.
      class Average < Add
        private

        def merge(inputs) = floats(super) / inputs.size
      end

      # Joins them along an axis.
      class Concatenate < Merge
        settings axis: -1

        private

        def merge(inputs) = Tf.concat(inputs, axis)
      end

      private_constant :Merge
    end
  end
end
