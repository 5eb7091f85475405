# frozen_string_literal: true

require_relative "definition"

module TensorFlow
  module Formats
    class Export
      # A lookup table, as the functions that make it again with what it holds now.
      class Table
        include Dispatch::Support

        # One for each table that the Definitions capture, by its Dispatch::TableHandle.
        def self.all(definitions)
          sources = definitions.flat_map(&:captures).grep(Dispatch::TableHandle).uniq
          sources.each_with_index.to_h { |source, index| [source, new(source, "table_#{index}")] }
        end

        # The Definition that fills it.
        attr_reader :initializer

        def initialize(source, name)
          @source = source
          @name = name
          contents = source.contents
          @initializer = for_effect { op(:LookupTableImportV2, source.handle, *contents) }
        end

        # Adds the node that makes it, and gives its handle. Python gives the name a new suffix at
        # each load.
        def create = op(@source.named_op, **@source.attrs, shared_name: @name)

        # The Definitions that a loader looks for in a resource. Python's tables do nothing in the
        # last one either.
        def functions
          {"_create_resource" => Definition.new(Tracing::Trace.new { create }),
           "_initialize" => @initializer,
           "_destroy_resource" => for_effect { nil }}
        end

        private

        # A function has to give something.
        def for_effect
          trace = Tracing::Trace.new do
            yield
            1
          end
          Definition.new(trace)
        end
      end
    end
  end
end
