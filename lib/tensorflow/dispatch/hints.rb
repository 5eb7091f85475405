# frozen_string_literal: true

module TensorFlow
  module Dispatch
    # What a caller knows about a call that the op itself does not say.
    #
    # - name: for its node in a graph
    # - rule: its gradient, in place of the table's
    # - shapes: of its outputs, where TensorFlow cannot infer them
    # - after: operations that must run first
    # - endless: whether it may loop or wait forever, so that it must stay interruptible
    # - repeatable: whether the functions that it calls depend on and change no state but variables
    # - own_kernel: whether its node gets the gem's kernel, which no export may ask for
    Hints = Struct.new(:name, :rule, :shapes, :after, :endless, :repeatable, :own_kernel,
                       keyword_init: true)

    # Hints are shared between calls, so a change makes new ones.
    class Hints
      NONE = new.freeze

      def with(**changes) = Hints.new(**to_h, **changes)
      def also_after(operations) = with(after: [*after, *operations].uniq)
    end
  end
end
