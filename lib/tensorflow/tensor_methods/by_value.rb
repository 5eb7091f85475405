# frozen_string_literal: true

require_relative "by_value/conditions"
require_relative "by_value/keys"
require_relative "by_value/sequences"

module TensorFlow
  module TensorMethods
    # Mends Enumerable for a sequence of tensors. Left alone, Enumerable takes every tensor for
    # true, and none for equal to a number or to another key.
    #
    # Tensors and datasets include this, and each Enumerator that they give is extended with it.
    module ByValue
      # The further methods of an Enumerator that give another.
      module Chained
        %i[+ eager with_index].each do |name|
          define_method(name) { |*arguments, &block| by_value(super(*arguments, &block)) }
        end

        def with_object(memo) = block_given? ? super : by_value(super)
      end
      private_constant :Chained

      private

      # An Enumerator yields tensors too, so it needs the same care.
      def by_value(result) = result.is_a?(Enumerator) ? result.extend(ByValue, Chained) : result
    end
  end
end
