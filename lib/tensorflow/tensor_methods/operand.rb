# frozen_string_literal: true

require_relative "../functions/misplaced_names"
require_relative "operators"
require_relative "chaining"
require_relative "index"
require_relative "as_json"
require_relative "rows"
require_relative "scalars"

module TensorFlow
  module TensorMethods
    # What tensors and variables both do.
    module Operand
      include Rows
      include Scalars
      include Operators
      include Chaining
      include AsJSON
      include Functions::MisplacedNames

      # A part of the tensor. The indices apply to the axes in turn, and any axes that are left stay
      # whole. Negative positions count from the end.
      #
      # - An Integer takes one position, and drops the axis. Out of range, it raises.
      # - A Range takes a slice, cut to the axis's length. It may have a step, as `(0..).step(2)`.
      # - `true` takes the whole axis, and `:ellipsis` all the axes that have no other index.
      # - `nil` adds an axis of size 1.
      # - An Array or a tensor of integers takes those positions. Several such lists each select
      #   along their own axis, unlike NumPy's.
      # - A bool tensor takes the positions where it is true.
      #
      # There is no `[]=`. `Tf.tensor_scatter_nd_update` and `Tf.where` give a changed copy.
      #
      # @example
      #   table = Tf.constant([[1, 2, 3], [4, 5, 6]])
      #   table[-1, 1..]        # => [5, 6]
      #   table[true, 0]        # => [1, 4]
      #   table[[1, 0], [0, 2]] # => [[4, 6], [1, 3]]
      #   table[table > 4]      # => [5, 6]
      def [](*indices)
        row = Native.row(self, indices[0]) if indices.size == 1
        row || Index.apply(Native.convert(self, nil), indices)
      end

      # The same text as `inspect`. For the contents of a string tensor, use `value`.
      def to_s = inspect

      # Lets `pp` and IRB show the lines of `inspect` at the right indent.
      def pretty_print(printer)
        first, *rest = inspect.lines(chomp: true)
        printer.text(first)
        rest.each { |line| printer.text("\n#{" " * printer.indent}#{line}", line.size) }
      end
    end
  end
end
