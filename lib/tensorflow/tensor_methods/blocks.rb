# frozen_string_literal: true

require_relative "plain_values"

module TensorFlow
  module TensorMethods
    # The blocks that ByValue hands to Enumerable in place of the user's.
    module Blocks
      class << self
        # Gives the item, however many arguments it was yielded as.
        def identity = proc { |*yielded| yielded.size > 1 ? yielded : yielded.first }

        # The block, with a bool tensor in its result read as true or false. nil for no block.
        def condition(block)
          block && proc { |*yielded| PlainValues.condition(block.call(*yielded)) }
        end

        # The block, with the tensors in its result replaced by their values. nil for no block.
        def plain(block) = block && proc { |*yielded| PlainValues.of(block.call(*yielded)) }

        def equal_to(wanted) = identity >> proc { |item| PlainValues.same?(wanted, item) }
        def matching(pattern) = identity >> proc { |item| PlainValues.match?(pattern, item) }
      end
    end
  end
end
