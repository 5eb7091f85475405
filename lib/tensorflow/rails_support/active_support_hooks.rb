# frozen_string_literal: true

module TensorFlow
  module RailsSupport
    # Mends what would silently go wrong with tensors in Active Support and Active Record, whether
    # they load before or after this gem. Since nothing would raise, it cannot be left to a
    # `require` of the user's.
    module ActiveSupportHooks
      # The methods that Active Support adds to Enumerable, made to look at a tensor's values.
      module EnumerableMethods
        # @api private
        def many?(&block) = super(&TensorMethods::Blocks.condition(block))

        # @api private
        def index_by(&block) = super(&TensorMethods::Blocks.plain(block))

        # @api private
        def excluding(*unwanted)
          values = unwanted.flatten(1)
          reject { |item| values.any? { |value| TensorMethods::PlainValues.same?(value, item) } }
        end
        alias without excluding
      end

      class << self
        def install
          return register if available?

          # Ruby has no hook for a later `require`. This event is cheap, since it comes only when a
          # class or module body opens.
          trace = TracePoint.new(:class) do
            next unless available?

            trace.disable
            register
          end
          trace.enable
        end

        private

        def available? = defined?(::ActiveSupport.on_load)

        def register
          TensorMethods::ByValue.include(EnumerableMethods)
          ::ActiveSupport.on_load(:active_record) { require_relative "active_record_values" }
        end
      end

      install
    end
  end
end
