# frozen_string_literal: true

require_relative "records/relation"
require_relative "records/table"
require_relative "records/values"

module TensorFlow
  module Dispatch
    # Reads records: Hashes, Structs and Active Record's objects, in an Enumerable or a relation.
    module Records
      class << self
        # Whether it is a relation, or an Array that starts with a record of plain values.
        def list?(data)
          return Relation.like?(data) unless data.is_a?(Array)

          first = data.first
          return first.each_value.none? { _1.is_a?(Tensor) && _1.num_dims != 0 } if first in Hash

          record?(first) && !Structure.container?(first)
        end

        # Whether it is an Enumerable that may hold records, and is no record or tensor itself.
        def collection?(data) = data.is_a?(Enumerable) && !(data in Hash | Struct | Tensor)

        def check(data)
          return if collection?(data) || Relation.like?(data)

          advice = "; put a single record in an Array" if record?(data)
          raise InvalidArgumentError, "records must be an Array of Hashes or Structs, or a " \
                                      "relation, got a #{data.class}#{advice}"
        end

        # Yields a Table for each `size` records. See Table#require_names for `partial:`.
        def each_table(data, size, partial: false, &block)
          check(data)
          return each_slice_of(data, size, partial, &block) if data.is_a?(Array)

          relation = Relation.like?(data)
          first = 0
          (relation ? Relation.new(data).to_enum : data).each_slice(size) do |records|
            rows = hashes(records, first)
            yield Table.new(rows, first, partial: partial && !relation && records.all?(Hash))
            first += rows.size
          end
        end

        private

        def each_slice_of(records, size, partial)
          plain = records.all?(Hash)
          all = plain ? records : hashes(records, 0)
          0.step(all.size - 1, size) do |first|
            yield Table.new(all[first, size], first, all:, partial: partial && plain)
          end
        end

        def record?(value)
          return false if value in nil | Array | Tensor | Numeric | String

          value.respond_to?(:attributes) || value.respond_to?(:members) ||
            value.respond_to?(:each_pair)
        end

        # A row of Active Record is read as its relation is, whatever its own `to_h` gives.
        def fields(record)
          plain = record.respond_to?(:to_h) && !Relation.like?(record.class)
          plain ? record.to_h : record.attributes
        end

        def hashes(records, first)
          records.map.with_index(first) do |record, place|
            next record if record.is_a?(Hash)
            next fields(record) if record?(record)

            raise InvalidArgumentError,
                  "record #{place} must be a Hash or a Struct, got #{Values.show(record)}"
          end
        end
      end
    end
  end
end
