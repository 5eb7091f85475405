# frozen_string_literal: true

require_relative "operations"
require_relative "operations/left_operand"
require_relative "operations/promotion"
require_relative "operations/table"
require_relative "operations/wrapper"

module TensorFlow
  module Keras
    # Keras's NumPy-style functions. On tensors and plain values they compute at once. On
    # KerasTensors they become nodes of a functional model, which a .keras file can hold.
    #
    # Any parameter goes by position or by name. Operands of different dtypes are converted to a
    # common one, and a Ruby number takes a tensor's dtype if that is of its kind or a higher one.
    #
    # @example
    #   Tf::Keras::Ops.add(Tf.constant([1, 2]), 0.5) # => [1.5, 2.5]
    #   input = Tf::Keras::Input([3])
    #   model = Tf::Keras::Model.new(input, Tf::Keras::Ops.sum(input / 2, axis: 1))
    #   model.predict([[1, 2, 3]]) # => [3.0]
    module Ops
      extend Dispatch::Support
      extend Operations::Promotion

      Catalog.require_folder("ops")
      singleton_class.prepend(Operations::Wrapper.new(Operations::Table.entries))
    end
  end
end
