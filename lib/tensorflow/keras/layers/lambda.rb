# frozen_string_literal: true

module TensorFlow
  module Keras
    module Layers
      # A block as a layer. It trains and exports, but a .keras file cannot hold it.
      #
      # @example
      #   Tf::Keras::Layers::Lambda.new { |x| x * x }.call([[3.0]]) # => [[9.0]]
      class Lambda < Layer
        Declaration.write(self) do
          unlisted
          runs_user_code
        end

        # Takes a block, or anything with a `call`.
        def initialize(function = nil, **options, &block)
          super(**options)
          function ||= block
          raise ArgumentError, "Lambda needs a block" unless function

          # It may be a module with variables.
          State.of(self).checkpointed["function"] = function
        end

        # Gives what the block does.
        def call(inputs) = State.of(self).checkpointed["function"].call(inputs)

        # Raises UnimplementedError, since a block has no plain form.
        def get_config
          raise UnimplementedError,
                "#{name} is a Lambda layer, which a .keras file cannot hold; use export"
        end
      end
    end
  end
end
