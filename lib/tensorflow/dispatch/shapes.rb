# frozen_string_literal: true

module TensorFlow
  module Dispatch
    # Shapes are plain Arrays, with nil for an unknown dimension; an unknown rank is nil itself.
    module Shapes
      MAX_RANK = 64
      AXES = [*0...MAX_RANK].freeze

      module_function

      def known?(shape) = !shape.nil? && shape.all?

      # Whether some tensor could have both shapes.
      def compatible?(one, other)
        return true if one.nil? || other.nil? || one == other

        one.size == other.size && one.zip(other).all? { |a, b| a.nil? || b.nil? || a == b }
      end

      # The most specific shape that covers both.
      def common(one, other)
        one.zip(other).map { |a, b| a if a == b } if one && other && one.size == other.size
      end
    end
  end
end
