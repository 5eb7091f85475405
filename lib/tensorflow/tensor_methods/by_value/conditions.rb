# frozen_string_literal: true

require_relative "../blocks"

module TensorFlow
  module TensorMethods
    # The methods that test each item, with a block, a pattern or a value to look for.
    module ByValue
      # @!method select(&block)
      #   An Array of the rows for which the block is true. Here and in each method like it, a bool
      #   tensor of one element counts as its value, and a longer one raises.
      #
      #   @example
      #     Tf.constant([1, 5, 3]).select { |x| x > 2 } # => [5, 3]
      # @!method filter(&block)
      #   Another name for `select`.
      # @!method find_all(&block)
      #   Another name for `select`.
      # @!method reject(&block)
      #   An Array of the rows that `select` would leave out.
      # @!method filter_map(&block)
      #   An Array of the block's result for each row, without nil, false and false tensors.
      # @!method partition(&block)
      #   Two Arrays: the rows that `select` would give, and the others.
      # @!method take_while(&block)
      #   An Array of the rows before the first for which the block is false.
      # @!method drop_while(&block)
      #   An Array of the rows from the first for which the block is false.
      # @!method chunk_while(&block)
      #   An Enumerator of runs of rows. A run goes on while the block is true for two neighbours.
      # @!method slice_when(&block)
      #   An Enumerator of runs of rows. A run ends where the block is true for two neighbours.
      %i[select filter find_all reject filter_map partition take_while drop_while chunk_while
         slice_when].each do |name|
        define_method(name) { |&block| by_value(super(&Blocks.condition(block))) }
      end

      # The first row for which the block is true. If there is none, nil or the result of calling
      # `if_none`.
      #
      # @example
      #   Tf.constant([1, 5, 3]).find { |x| x > 2 } # => 5
      def find(if_none = nil, &block) = super(if_none, &Blocks.condition(block))

      # Another name for `find`.
      def detect(...) = find(...)

      # @!method any?(*pattern, &block)
      #   Whether the block is true for some row, or its value matches the pattern. With neither,
      #   whether some row is not false. A tensor has quicker forms of these four.
      # @!method all?(*pattern, &block)
      #   As `any?`, for every row.
      # @!method none?(*pattern, &block)
      #   As `any?`, for no row.
      # @!method one?(*pattern, &block)
      #   As `any?`, for exactly one row.
      %i[any? all? none? one?].each do |name|
        define_method(name) do |*pattern, &block|
          next super(&Blocks.matching(*pattern)) unless pattern.empty?

          super(&Blocks.condition(block || Blocks.identity))
        end
      end

      # @!method count(*wanted, &block)
      #   How many rows there are, or have this value, or make the block true.
      # @!method find_index(*wanted, &block)
      #   The position of the first row that has this value, or for which the block is true, or
      #   else nil. Above rank 1 a single number raises, so `flatten` first.
      #
      #   @example
      #     Tf.constant([[1, 2], [3, 4]]).find_index([3, 4]) # => 1
      %i[count find_index].each do |name|
        define_method(name) do |*wanted, &block|
          test = wanted.empty? ? Blocks.condition(block) : Blocks.equal_to(*wanted)
          super(&test)
        end
      end

      # Whether some row has this value.
      def include?(wanted) = any?(&Blocks.equal_to(wanted))
      # Another name for `include?`.
      alias member? include?

      # @!method slice_before(*pattern, &block)
      #   An Enumerator of runs of rows. A run starts at each row whose value matches the pattern,
      #   or for which the block is true.
      # @!method slice_after(*pattern, &block)
      #   An Enumerator of runs of rows. A run ends with each row whose value matches the pattern,
      #   or for which the block is true.
      %i[slice_before slice_after].each do |name|
        define_method(name) do |*pattern, &block|
          test = pattern.empty? ? Blocks.condition(block) : Blocks.matching(*pattern)
          by_value(super(&test))
        end
      end

      # An Array of the rows whose values match the pattern, or of what the block makes of them.
      #
      # @example
      #   Tf.constant([1, 5, 3]).grep(2..) # => [5, 3]
      def grep(pattern, &) = by_value(super(Blocks.matching(pattern), &))

      # As `grep`, for the rows that do not match.
      def grep_v(pattern, &) = by_value(super(Blocks.matching(pattern), &))
    end
  end
end
