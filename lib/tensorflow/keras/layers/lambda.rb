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

        # Gives what the block does. A block with a `mask:` keyword gets the mask of the input.
        def call(inputs, mask: nil)
          function = State.of(self).checkpointed["function"]
          parameters = mask && (function in Proc | Method) ? function.parameters : []
          wanted = parameters.intersect?([%i[key mask], %i[keyreq mask]])
          wanted ? function.call(inputs, mask:) : function.call(inputs)
        end

        # Raises UnimplementedError, since a block has no plain form.
        def get_config
          raise UnimplementedError,
                "#{name} is a Lambda layer, which a .keras file cannot hold; use export"
        end
      end
    end
  end
end
