# frozen_string_literal: true

require_relative "blocks"

module TensorFlow
  module TensorMethods
    # Mends Enumerable for a sequence of tensors. Left alone, it takes any tensor for true, and none for equal to a
    # number or to another key. Tensors include this, and each Enumerator that they give is extended with it.
    module ByValue
      # The block gives a condition.
      %i[select filter find_all reject filter_map partition take_while drop_while chunk_while slice_when].each do |name|
        define_method(name) { |&block| by_value(super(&Blocks.condition(block))) }
      end

      def find(if_none = nil, &block) = super(if_none, &Blocks.condition(block))
      def detect(...) = find(...)

      # The block gives a key, or the result of a comparison.
      %i[group_by chunk sort sort_by min min_by max max_by minmax minmax_by].each do |name|
        define_method(name) { |*count, &block| by_value(super(*count, &Blocks.plain(block))) }
      end

      def uniq(&block) = by_value(super(&Blocks.plain(block || Blocks.identity)))

      # Each takes a block, a pattern or neither.
      %i[any? all? none? one?].each do |name|
        define_method(name) do |*pattern, &block|
          test = pattern.empty? ? Blocks.condition(block || Blocks.identity) : Blocks.matching(*pattern)
          super(&test)
        end
      end

      # Each takes a block, a value to look for or neither.
      %i[count find_index].each do |name|
        define_method(name) do |*wanted, &block|
          test = wanted.empty? ? Blocks.condition(block) : Blocks.equal_to(*wanted)
          super(&test)
        end
      end

      def include?(wanted) = any?(&Blocks.equal_to(wanted))
      alias member? include?

      # Each takes a block or a pattern.
      %i[slice_before slice_after].each do |name|
        define_method(name) do |*pattern, &block|
          test = pattern.empty? ? Blocks.condition(block) : Blocks.matching(*pattern)
          by_value(super(&test))
        end
      end

      def grep(pattern, &) = by_value(super(Blocks.matching(pattern), &))
      def grep_v(pattern, &) = by_value(super(Blocks.matching(pattern), &))

      # A Hash tells tensors apart by identity, so these three have plain values for keys.
      def tally(*counts) = PlainValues.of(entries).tally(*counts)
      def to_set(&block) = PlainValues.of(block ? entries.map(&block) : entries).to_set

      def to_h(&block)
        block ||= Blocks.identity
        super() do |*yielded|
          pair = block.call(*yielded)
          pair = pair.deconstruct if pair.is_a?(Tensor)
          pair.is_a?(Array) ? [PlainValues.of(pair.first), *pair.drop(1)] : pair
        end
      end

      # These ask nothing of the items, but may give an Enumerator.
      %i[chain collect collect_concat compact cycle each_entry each_with_index enum_for flat_map lazy map reverse_each
         to_enum zip].each do |name|
        define_method(name) { |*arguments, &block| by_value(super(*arguments, &block)) }
        ruby2_keywords(name)
      end

      %i[drop each_cons each_slice take].each do |name|
        define_method(name) { |count, &block| by_value(super(count, &block)) }
      end

      def each_with_object(memo) = block_given? ? super : by_value(super)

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
