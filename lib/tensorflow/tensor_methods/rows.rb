# frozen_string_literal: true

require_relative "by_value"

module TensorFlow
  module TensorMethods
    # A tensor as a sequence of rows, like the nested Array that `to_a` gives. The rows stay
    # tensors.
    module Rows
      include Enumerable
      include ByValue

      # Yields each row, which is a slice along the first axis, as a tensor. Returns self, or
      # without a block an Enumerator. A scalar has no rows, and raises.
      #
      # @example
      #   Tf.constant([[1, 2], [3, 4]]).each.next # => [1, 2]
      def each
        rows = shape&.first
        unless rows
          message = "cannot iterate over a tensor of shape #{shape.inspect}"
          raise InvalidArgumentError, message
        end
        return enum_for(:each) { rows } unless block_given?

        tensor = Native.convert(self, nil)
        rows.times { |row| yield tensor[row] }
        self
      end

      # The number of rows, and 1 for a scalar. `element_count` counts all the elements.
      #
      # @example
      #   Tf.zeros([2, 3]).size # => 2
      def size
        return 1 if shape == []

        rows = shape&.first
        return rows if rows

        raise InvalidArgumentError,
              "a tensor of shape #{shape.inspect} has no size yet; use Tf.shape"
      end
      alias length size

      # The last row, or nil if there is none. With `count`, an Array of that many last rows.
      #
      # @example
      #   Tf.range(5).last(2) # => [3, 4]
      def last(count = nil)
        return last(1).first unless count

        tensor = shape == [] ? flatten : Native.convert(self, nil)
        (0...size).last(count).map { |row| tensor[row] }
      end

      # An Array of the rows, which lets a tensor match an Array pattern.
      #
      # @example
      #   Tf.constant([[1, 2], [3, 4]]) => [_, second]
      #   second # => [3, 4]
      def deconstruct = shape == [] ? [Native.convert(self, nil)] : entries

      # A vector of all the elements. With `depth`, only the first `depth + 1` axes become one.
      #
      # @example
      #   Tf.zeros([2, 3, 4]).flatten.shape    # => [24]
      #   Tf.zeros([2, 3, 4]).flatten(1).shape # => [6, 4]
      def flatten(depth = nil)
        return reshape(-1) if depth.nil? || depth < 0

        known = Dispatch::Shapes.known?(shape)
        return reshape([shape.first(depth + 1).reduce(1, :*), *shape.drop(depth + 1)]) if known

        raise InvalidArgumentError, "flatten(#{depth}) needs a known shape, got #{inspect}"
      end

      # Another name for `find_index`.
      def index(...) = find_index(...)

      # @!method any?(*pattern, &block)
      #   Whether any element of a bool tensor is true. Numbers all count as true, as in an Array.
      #
      #   Given a value, a Range or a Regexp, it asks whether any element matches. Given an Array, a
      #   class or a block, it asks that of the rows.
      #
      #   @example
      #     scores = Tf.constant([[0.1, 0.7], [0.2, 0.4]])
      #     (scores > 0.9).any? # => false
      #     scores.any?(0.5..)  # => true
      # @!method all?(*pattern, &block)
      #   As `any?`, but whether all are true or match.
      # @!method none?(*pattern, &block)
      #   As `any?`, but whether none is true or matches.
      # @!method one?(*pattern, &block)
      #   As `any?`, but whether exactly one is true or matches.
      %i[any? all? none? one?].each do |name|
        define_method(name) do |*pattern, &block|
          case pattern
          in [] unless block then truth_values.public_send(name)
          in [] | [Proc | Method | ::Module] then super(*pattern, &block)
          else ask_values(name, *pattern)
          end
        end
      end

      # How many elements equal a value, or how many rows equal an Array. With a block, how many
      # rows it is true for. With neither, the number of rows.
      #
      # @example
      #   Tf.constant([[1, 2], [2, 2]]).count(2) # => 3
      def count(*wanted, &) = wanted.empty? ? super : ask_values(:count, *wanted)

      # Whether an element equals this value, or a row equals this Array. A number first takes the
      # tensor's precision, so 0.1 finds the `:float` that is nearest to it.
      #
      # @example
      #   Tf.constant([[0.1, 0.7]]).include?(0.1) # => true
      def include?(wanted) = ask_values(:include?, wanted)
      alias member? include?

      # A Hash from the plain value of each row to how often it occurs. Given a Hash, it adds to the
      # counts in that.
      #
      # @example
      #   Tf.constant([1, 2, 2]).tally # => {1 => 1, 2 => 2}
      def tally(*counts) = to_a.tally(*counts)

      private

      def truth_values = dtype == :bool ? to_a.flatten : Array.new(size, true)

      # Asks the plain values, which is quicker than making a tensor for each row. An Array is
      # looked for among the rows, and anything else among all the elements.
      def ask_values(question, wanted)
        wanted = PlainValues.in_precision_of(dtype, wanted)
        candidates = wanted.is_a?(Array) ? to_a : to_a.flatten
        candidates.public_send(question, wanted)
      end
    end
  end
end
