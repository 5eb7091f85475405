# frozen_string_literal: true

module TensorFlow
  module RailsSupport
    # Mends what would silently go wrong with tensors in Active Support and Active Record, whether they load before or
    # after this gem. Since nothing would raise, it cannot be left to a `require` of the user's.
    module ActiveSupportHooks
      # What Active Support adds to Enumerable, by value.
      module Questions
        # @api private
        def many?(&block) = super(&TensorMethods::Blocks.condition(block))

        # @api private
        def index_by(&block) = super(&TensorMethods::Blocks.plain(block))

        # @api private
        def excluding(*unwanted) = reject { |item| unwanted.flatten(1).any? { |value| TensorMethods::PlainValues.same?(value, item) } }
        alias without excluding
      end

      class << self
        def install
          return register if available?

          # Ruby has no hook for a later `require`. This event comes only as a class or module body opens.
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
          TensorMethods::ByValue.include(Questions)
          ::ActiveSupport.on_load(:active_record) { require_relative "active_record_values" }
        end
      end

      install
    end
  end
end
