# frozen_string_literal: true

module TensorFlow
  module Dispatch
    # Shapes are plain Arrays, with nil for an unknown dimension; an unknown rank is nil itself.
    module Shapes
      extend Native::Dispatch

      MAX_RANK = 64
      AXES = [*0...MAX_RANK].freeze
      private_constant :AXES

      module_function

      # Every axis of that rank. It is on the path of each reduction, where a Range is slow.
      def axes(rank) = rank <= MAX_RANK ? AXES.first(rank) : [*0...rank]

      def known?(shape) = !shape.nil? && shape.all?

      # Whether some tensor could have both shapes.
      def compatible?(one, other)
        return true if one.nil? || other.nil? || one == other
        return false unless one.size == other.size

        # With a block, `zip` makes no Arrays. This is on the path of each prediction.
        one.zip(other) { |a, b| return false if a && b && a != b }
        true
      end

      # The value, behind a check if only running its graph can tell whether it has the shape.
      def enforce(shape, value)
        is_unsure = shape && value.is_a?(SymbolicTensor) && !known?(value.shape)
        is_unsure ? op(:EnsureShape, value, shape:) : value
      end

      # The most specific shape that covers both.
      def common(one, other)
        one.zip(other).map { |a, b| a if a == b } if one && other && one.size == other.size
      end
    end
  end
end
