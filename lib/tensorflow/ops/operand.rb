# frozen_string_literal: true

require_relative "misplaced_names"
require_relative "tensor/operators"
require_relative "tensor/chaining"
require_relative "tensor/index"
require_relative "tensor/inspector"
require_relative "tensor/rows"
require_relative "tensor/scalars"

module TensorFlow
  # What tensors and variables both do.
  module Operand
    include Rows
    include Scalars
    include Operators
    include Chaining
    include MisplacedNames

    # Takes Integers, Ranges, stepped Ranges, `true` (a whole axis), `nil` (a new axis), `:ellipsis`,
    # integer Arrays or tensors (gather) and bool tensors (mask).
    def [](*indices) = Index.apply(Native.convert(self, nil), indices)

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
