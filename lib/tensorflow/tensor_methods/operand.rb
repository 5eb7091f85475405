# frozen_string_literal: true

require_relative "../functions/misplaced_names"
require_relative "operators"
require_relative "chaining"
require_relative "index"
require_relative "inspector"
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
  end
end
