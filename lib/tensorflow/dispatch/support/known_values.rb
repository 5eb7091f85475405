# frozen_string_literal: true

module TensorFlow
  module Dispatch
    module Support
      # Reading arguments that must be known while a graph is built.
      module KnownValues
        private

        # The Ruby value behind a tensor, or nil where only running the graph would tell.
        def known(value)
          case value
          when SymbolicTensor then value.constant&.value
          when Tensor then value.value
          when Readable then known(value.read_value)
          when Array then Structure.map(value) { |item| known(item) }
          else NumoBridge.array?(value) ? tensor(value).value : value
          end
        end

        def known_integer(value, name)
          result = known(value)
          return result if result.is_a?(Integer)

          invalid!("#{name} must be a constant Integer, got #{brief(value)}")
        end

        def known_integers(value, name)
          result = known(value)
          items = result.is_a?(Array) ? result : [result]
          items.map { |item| known_integer(item || value, name) }
        end
      end
    end
  end
end
