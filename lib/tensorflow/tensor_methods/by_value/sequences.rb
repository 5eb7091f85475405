# frozen_string_literal: true

module TensorFlow
  module TensorMethods
    # The methods that ask nothing of the items. They are here since they may give an Enumerator.
    module ByValue
      # @!method map(&block)
      #   An Array of the block's result for each row. It is a plain Array, which takes any tensor
      #   in it for true.
      #
      #   @example
      #     Tf.constant([[1, 2], [3, 4]]).map(&:sum) # => [3, 7]
      # @!method collect(&block)
      #   Another name for `map`.
      # @!method flat_map(&block)
      #   As `map`, but joins the Arrays that the block gives. A tensor stays whole.
      # @!method collect_concat(&block)
      #   Another name for `flat_map`.
      # @!method compact
      #   An Array of all the rows, since none is nil.
      # @!method zip(*others, &block)
      #   An Array that has, for each row, an Array of it and the matching item of each other list.
      # @!method chain(*others)
      #   An Enumerator of the rows, and then of the items of each other list.
      # @!method cycle(times = nil, &block)
      #   Yields all the rows that many times, or for ever.
      # @!method each_entry(&block)
      #   Yields each row, as `each` does.
      # @!method each_with_index(&block)
      #   Yields each row and its position, as an Integer.
      # @!method reverse_each(&block)
      #   Yields each row, from the last to the first.
      # @!method lazy
      #   A lazy Enumerator of the rows. Like every Enumerator from a tensor, it goes by their
      #   values in `select` and the like.
      # @!method to_enum(method = :each, *arguments, &size)
      #   An Enumerator of what the method yields, which goes by the values of tensors.
      # @!method enum_for(method = :each, *arguments, &size)
      #   Another name for `to_enum`.
      %i[map collect flat_map collect_concat compact zip chain cycle each_entry each_with_index
         reverse_each lazy to_enum enum_for].each do |name|
        define_method(name) { |*arguments, &block| by_value(super(*arguments, &block)) }
        ruby2_keywords(name)
      end

      # @!method take(count)
      #   An Array of the first `count` rows. For a tensor of them, use `tensor[...count]`.
      # @!method drop(count)
      #   An Array of the rows after the first `count`. For a tensor of them, use `tensor[count..]`.
      # @!method each_cons(count, &block)
      #   Yields each window of `count` neighbouring rows, as an Array.
      # @!method each_slice(count, &block)
      #   Yields the rows in Arrays of `count`, of which the last may be shorter.
      %i[take drop each_cons each_slice].each do |name|
        define_method(name) { |count, &block| by_value(super(count, &block)) }
      end

      # Yields each row together with `memo`, and returns `memo`.
      def each_with_object(memo) = block_given? ? super : by_value(super)
    end
  end
end
