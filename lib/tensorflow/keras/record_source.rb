# frozen_string_literal: true

require_relative "column_table"

module TensorFlow
  module Keras
    # Records in any form that Keras takes them in: an Array, a relation, a Hash of columns, or a
    # dataset of Hashes, with or without batches and labels.
    class RecordSource
      Records = Dispatch::Records
      ROWS_AT_ONCE = 4096

      class << self
        # Whether it has whole records, and not columns.
        def rows?(data) = Records.list?(data) || !stream_of(data).nil?

        # Whether it is a Set, an Enumerator or the like, or an empty Array. Only reading would tell
        # what it holds, and it may not be readable twice.
        def unopened?(data)
          return data.empty? if data.is_a?(Array)

          Records.collection?(data) && !data.is_a?(Data::Dataset) && !Records::Relation.like?(data)
        end

        # Whether it has records in any form.
        def any?(data)
          unless data.is_a?(Data::Dataset)
            return rows?(data) || Parts.named?(data) || unopened?(data)
          end

          rows?(data) || Parts.named?(features_of(data.element_spec))
        end

        # A tensor for each of the named specs, by Symbol.
        def tensors(table, specs)
          table.require_names(specs.map(&:name))
          specs.to_h { |spec| [spec.name.to_sym, Parts.conform(table.column(spec), spec)] }
        end

        # The same for all of `data` at once.
        def read(data, specs)
          table, = new(Records::Relation.settle(data)).whole(partial: true)
          tensors(table, specs)
        end

        def stream_of(data)
          data.engine if data.is_a?(Data::Dataset) && data.engine.respond_to?(:records)
        end

        def features_of(element) = element.is_a?(Array) ? element.first : element
      end

      # The name of the column with the labels, or nil.
      attr_reader :label

      def initialize(data, label = nil)
        stream = RecordSource.stream_of(data)
        @data = stream ? stream.records : data
        @label = label&.to_s || stream&.label
        return if !dataset? || RecordSource.any?(@data)

        Backend.invalid!("a dataset of records must give Hashes, or pairs of a Hash and a label")
      end

      def in_memory? = @data.is_a?(Array) || columns?
      def dataset? = @data.is_a?(Data::Dataset)
      def relation? = Records::Relation.like?(@data)
      def ordered? = !relation? || Records::Relation.new(@data).settled?

      def endless?
        return @data.cardinality == Float::INFINITY if dataset?

        @data.is_a?(Enumerator) && @data.size == Float::INFINITY
      end

      # Whether it is a dataset that has its own batches.
      def batched?
        return false unless dataset?

        specs = Dispatch::Structure.flatten(RecordSource.features_of(@data.element_spec))
        specs.none? { |spec| spec.shape == [] }
      end

      # How many batches it gives, or nil if only reading would tell.
      def batch_count(batch_size)
        return Float::INFINITY if endless?

        count = @data.cardinality if dataset?
        count.nil? || batched? ? count : (count + batch_size - 1) / batch_size
      end

      # Yields a table of `size` records at a time, with their labels and weights if it has those.
      # A dataset's own batches stay as they are.
      def each(size = ROWS_AT_ONCE, partial: false, &block)
        return each_batch(size, &block) if dataset?
        return with_labels(ColumnTable.new(@data), &block) if columns?

        Records.each_table(@data, size, partial:) { |table| with_labels(table, &block) }
      end

      # Two sources from a relation. See Relation#split for the block.
      def split(&) = Records::Relation.new(@data).split(&).map { RecordSource.new(_1, @label) }

      # One table of all records, and their labels.
      def whole(partial: false)
        Backend.invalid!("this takes one batch, and no dataset") if dataset?
        Backend.invalid!("the records never end; take a part of them") if endless?

        @data = every_record unless in_memory?
        found = nil
        each([@data.size, 1].max, partial:) { |table, labels| found = [table, labels] }
        found || Backend.invalid!("there are no records")
      end

      private

      def columns? = !dataset? && Parts.named?(@data)

      # The `to_a` of a CSV::Table would add its headers.
      def every_record = (relation? ? Records::Relation.new(@data) : @data).to_enum.to_a

      def each_batch(size, &)
        first = 0
        (batched? ? @data : @data.batch(size)).each do |element|
          features, labels, weights = element.is_a?(Array) ? element : [element]
          with_labels(ColumnTable.new(features, first), labels, weights, &)
          first += Dispatch::Structure.flatten(features).first.shape.first
        end
      end

      def with_labels(table, labels = nil, weights = nil)
        return yield table, labels, weights unless @label

        table.require_names([@label])
        yield table, table.values(@label), weights
      end
    end
    private_constant :RecordSource
  end
end
