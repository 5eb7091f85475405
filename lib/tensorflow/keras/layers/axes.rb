# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # The axes along which a normalising layer has its weights, in an input of one rank.
      class Axes
        def self.of(x, axis) = new(axis, Backend.rank_of(x))

        # Counted from the front, in order.
        attr_reader :kept

        # `axis` is an Integer, an Array of them, or nil for none.
        def initialize(axis, rank)
          @rank = rank
          @kept = [*axis].map { |own| Backend.axis_in(own, rank) }.sort
        end

        def others = [*0...@rank] - @kept
        def weight_shape(input_shape) = input_shape.values_at(*@kept)

        # As `align` for each. A weight that the layer lacks stays nil.
        def align_all(weights) = weights.map { |weight| weight && align(weight) }

        # The weight's values, ready to broadcast against the input.
        def align(weight)
          last_axes = [*(@rank - @kept.size)...@rank]
          return Backend.tensor(weight) if @kept == last_axes

          sizes = @kept.zip(weight.shape).to_h
          Tf.reshape(weight, Array.new(@rank) { |axis| sizes.fetch(axis, 1) })
        end
      end
      private_constant :Axes
    end
  end
end
