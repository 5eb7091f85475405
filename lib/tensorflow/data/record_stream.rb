# frozen_string_literal: true

require_relative "../dispatch/records"
require_relative "stream"

module TensorFlow
  module Data
    # The elements of `Dataset.from_records`. Keras reads its records directly.
    class RecordStream < Stream
      Records = Dispatch::Records
      ROWS_AT_ONCE = 1000
      # Up to here, a float32 holds every Integer.
      MAX_EXACT = 2**24

      # `label` is a String, or nil.
      attr_reader :records, :label

      def initialize(records, label)
        Records.check(records)
        @records = records
        @label = label&.to_s
        super() { |out| each_element { |element| out << element } }
      end

      def size = (@records.size if @records.is_a?(Array))

      def spec
        invalid!("an empty dataset has no element_spec") if dtypes.empty?

        element(dtypes.transform_values { |dtype| TensorSpec.new([], dtype) })
      end

      private

      def each_table(&) = Records.each_table(@records, ROWS_AT_ONCE, &)

      def each_element
        types = dtypes
        each_table do |table|
          invalid!("the records have no keys") if types.empty?
          @read = true
          types.map { |name, dtype| column(table, name, dtype) }.transpose.each do |row|
            tensors = row.zip(types.values).map { |value, dtype| Native.convert(value, dtype) }
            yield element(types.keys.zip(tensors).to_h)
          end
        end
        invalid!("from_records reads its records twice; give an Array") if types.any? && !@read
      end

      def element(by_name)
        features = by_name.except(@label).transform_keys(&:to_sym)
        @label ? [features, by_name[@label]] : features
      end

      # Times, JSON and the like come as text.
      def column(table, name, dtype)
        table.converted(name, dtype) do |value|
          next value unless dtype == :string && Records::Values.kind(value).is_a?(Class)

          value.respond_to?(:iso8601) ? value.iso8601 : value.to_s
        end
      end

      # A column's dtype depends on all its values, so this takes a pass of its own.
      def dtypes
        @dtypes ||= begin
          kinds = {}
          each_table do |table|
            table.require_names([@label]) if @label
            (kinds.keys | table.names).each do |name|
              note(kinds[name] ||= table.first.zero? ? [] : [:gap], table, name)
            end
          end
          kinds.transform_values { |found| dtype_for(found) }
        end
      end

      def note(kinds, table, name)
        table.values(name).each_with_index do |value, place|
          kind = Records::Values.kind(value)
          kind = :large if kind == :integer && value.abs > MAX_EXACT
          next if kinds.include?(kind)

          table.refuse(name, place, value, "a label") if kind == :gap && name == @label
          next unless mixed?(kinds << kind)

          table.refuse(name, place, value, value.is_a?(Numeric) ? "text, as before" : "a number")
        end
      end

      def mixed?(kinds)
        numbers, others = (kinds - %i[gap boolean]).partition { _1 in :integer | :large | :float }
        numbers.any? && others.any?
      end

      def dtype_for(kinds)
        return :bool if kinds == [:boolean]
        return :int64 if (kinds - %i[integer large boolean]).empty?
        return :double if kinds.include?(:large)

        kinds.intersect?(%i[integer float]) ? :float : :string
      end
    end
    private_constant :RecordStream
  end
end
