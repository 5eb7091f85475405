# frozen_string_literal: true

require_relative "node"
require_relative "wiring"

module TensorFlow
  module Keras
    module Operations
      # Prepended to Ops, so that each function there is written for tensors alone. It takes
      # arguments by position or by name, and makes a node where there is a KerasTensor among them.
      class Wrapper < ::Module
        def self.call(entry, arguments, options)
          named = entry.bind(arguments, options)
          wired = named.each_value.any? { |value| Wiring.symbolic?(value) }
          wired ? Wiring.new(entry, named).outputs : entry.compute(named)
        end

        def initialize(entries)
          super()
          entries.select { |entry| Ops.respond_to?(entry.function) }.each do |entry|
            define_method(entry.function) do |*arguments, **options|
              Wrapper.call(entry, arguments, options)
            end
          end
        end
      end
    end
  end
end
