# frozen_string_literal: true

module TensorFlow
  module Keras
    # Optimizers. Each also takes the options of Optimizer.
    #
    # @example
    #   x = Tf::Variable.new(1.0)
    #   Tf::Keras::Optimizers::SGD.new(0.25).apply([2.0], [x])
    #   x.value # => 0.5
    module Optimizers
      # An Optimizer, from a name or a config.
      def self.get(identifier)
        catalog = Catalog.new(self)
        optimizer = catalog.get(identifier)
        optimizer.is_a?(Optimizer) ? optimizer : catalog.refuse(identifier)
      end

      Catalog.require_folder("optimizers")
    end
  end
end
