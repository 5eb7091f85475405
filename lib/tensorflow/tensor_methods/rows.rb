# frozen_string_literal: true

require_relative "by_value"

module TensorFlow
  module TensorMethods
    # A tensor as a sequence of rows, like the nested Array that `to_a` gives. The rows stay tensors.
    module Rows
      include Enumerable
      include ByValue

      # Yields each slice along the first axis.
      def each
        rows = shape&.first or raise InvalidArgumentError, "cannot iterate over a tensor of shape #{shape.inspect}"
        return enum_for(:each) { rows } unless block_given?

        tensor = Native.convert(self, nil)
        rows.times { |row| yield tensor[row] }
        self
      end

      def size
        return 1 if shape == []

        shape&.first or raise InvalidArgumentError, "a tensor of shape #{shape.inspect} has no size yet; use Tf.shape"
      end
      alias length size

      def last(count = nil)
        return last(1).first unless count

        tensor = shape == [] ? flatten : Native.convert(self, nil)
        (0...size).last(count).map { |row| tensor[row] }
      end

      def deconstruct = shape == [] ? [Native.convert(self, nil)] : entries

      # Joins the first `depth + 1` axes into one, and by default all of them.
      def flatten(depth = nil)
        return reshape(-1) if depth.nil? || depth < 0

        raise InvalidArgumentError, "flatten(#{depth}) needs a known shape, got #{inspect}" unless Dispatch::Shapes.known?(shape)

        reshape([shape.first(depth + 1).reduce(1, :*), *shape.drop(depth + 1)])
      end

      def index(...) = find_index(...)

      # From here on, questions that the values answer at once, with no tensor for each row.

      %i[any? all? none? one?].each do |name|
        define_method(name) do |*pattern, &block|
          case pattern
          in [] unless block then (dtype == :bool ? to_a.flatten : Array.new(size, true)).public_send(name)
          in [] | [Proc | Method | ::Module] then super(*pattern, &block)
          else ask_values(name, *pattern)
          end
        end
      end

      def count(*wanted, &) = wanted.empty? ? super : ask_values(:count, *wanted)

      def include?(wanted) = ask_values(:include?, wanted)
      alias member? include?

      def tally(*counts) = to_a.tally(*counts)

      private

      # An Array is looked for among the rows, and anything else among all the elements.
      def ask_values(question, wanted)
        wanted = PlainValues.beside(dtype, wanted)
        candidates = wanted.is_a?(Array) ? to_a : to_a.flatten
        candidates.public_send(question, wanted)
      end
    end
  end
end
