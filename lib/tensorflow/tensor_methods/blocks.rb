# frozen_string_literal: true

require_relative "plain_values"

module TensorFlow
  module TensorMethods
    # The blocks that ByValue hands to Enumerable in place of the user's. Each is nil if it was given no block.
    module Blocks
      class << self
        # Gives the item, however many arguments it was yielded as.
        def identity = proc { |*yielded| yielded.size > 1 ? yielded : yielded.first }

        def condition(block) = block && proc { |*yielded| PlainValues.condition(block.call(*yielded)) }
        def plain(block) = block && proc { |*yielded| PlainValues.of(block.call(*yielded)) }

        def equal_to(wanted) = identity >> proc { |item| PlainValues.same?(wanted, item) }
        def matching(pattern) = identity >> proc { |item| PlainValues.match?(pattern, item) }
      end
    end
  end
end
