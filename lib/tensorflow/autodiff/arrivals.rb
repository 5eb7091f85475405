# frozen_string_literal: true

require_relative "../functions/tensor_list"
require_relative "row_gradient"

module TensorFlow
  module Autodiff
    # The gradients that have reached each tensor so far in a backward pass.
    class Arrivals
      extend Native::Dispatch

      # AddV2 is the quicker op.
      def self.sum(parts)
        lists = parts.first.dtype == :variant
        return parts.reduce { |sum, part| Functions::TensorList.add(sum, part) } if lists

        RowGradient.note_sum(parts.size == 2 ? op(:AddV2, *parts) : op(:AddN, parts), parts)
      end

      # The gradient of a tensor in `kept` stays after it is taken. One in `stops` is never taken.
      def initialize(kept, stops)
        @roles = {}.compare_by_identity
        kept.each { |tensor| @roles[tensor] = :kept }
        stops.each { |tensor| @roles[tensor] = :stop }
        # Most tensors get one gradient, and so need no Array.
        @first = {}.compare_by_identity
        @further = {}.compare_by_identity
      end

      def add(tensor, gradient)
        return @first[tensor] = gradient unless @first[tensor]

        (@further[tensor] ||= []) << gradient
      end

      # Their sum, or nil if none has come.
      def total(tensor)
        further = @further.delete(tensor)
        return @first[tensor] unless further

        @first[tensor] = Arrivals.sum([@first[tensor], *further])
      end

      # The total, to pass on to the tensor's op. It is then dropped, so that its memory can go.
      def take(tensor)
        role = @roles[tensor]
        return if role == :stop

        gradient = total(tensor)
        @first.delete(tensor) unless role == :kept
        gradient
      end
    end
  end
end
