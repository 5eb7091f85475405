# frozen_string_literal: true

require_relative "misplaced_names"
require_relative "tensor/operators"
require_relative "tensor/chaining"
require_relative "tensor/index"
require_relative "tensor/inspector"

module TensorFlow
  # What tensors and variables both do.
  module Operand
    include Enumerable
    include Operators
    include Chaining
    include MisplacedNames

    # Takes Integers, Ranges, stepped Ranges, `true` (a whole axis), `nil` (a new axis), `:ellipsis`,
    # integer Arrays or tensors (gather) and bool tensors (mask).
    def [](*indices) = Index.apply(Native.convert(self, nil), indices)

    # Yields each slice along the first axis.
    def each
      rows = shape&.first or raise InvalidArgumentError, "cannot iterate over a tensor of shape #{shape.inspect}"
      return enum_for(:each) { rows } unless block_given?

      tensor = Native.convert(self, nil)
      rows.times { |row| yield tensor[row] }
      self
    end

    def to_s = inspect

    def pretty_print(printer)
      first, *rest = inspect.lines(chomp: true)
      printer.text(first)
      rest.each { |line| printer.text("\n#{" " * printer.indent}#{line}", line.size) }
    end
  end
  private_constant :Operand

  # The operators, indexing and printing come from the ops.
  class Tensor
    include Operand

    def inspect = Inspector.new(self).describe(self.class.name)
  end
end
