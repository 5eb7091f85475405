# frozen_string_literal: true

module TensorFlow
  module Dispatch
    module Records
      # Reads an Active Record relation a page at a time, in its order. It names no class of Rails.
      class Relation
        PAGE = 1000

        def self.like?(data) = data.respond_to?(:find_in_batches) && data.respond_to?(:all)

        # Loads a relation whose order is open, so that its owner's `each` or `zip` then finds the
        # rows in the order that is read here. Anything else stays as it is.
        def self.settle(data) = like?(data) ? new(data).settled : data

        # A model's class stands for all its rows.
        def initialize(data)
          @relation = data.is_a?(Class) ? data.all : data
          @key = @relation.klass.primary_key
        end

        # Whether its rows always come in one order. Otherwise the database chooses for each query.
        def settled? = @relation.loaded? || @relation.order_values.any? { by_key?(_1) }

        def settled = settled? ? @relation : @relation.load

        # Two Enumerables of attributes that never share a row, even if the order is random or the
        # table changes. The block gets the count of rows, and says how many go to the first.
        def split
          by_keys = !@relation.loaded? && pages?
          rows = by_keys ? keys : to_enum.to_a
          cut = yield rows.size
          [rows.take(cut), rows.drop(cut)].map { |part| by_keys ? rows_with(part) : part }
        end

        # Yields the attributes of each row, so an enum comes as its name. `only` lists keys.
        def each(only = nil)
          return @relation.each { |record| yield record.attributes } if @relation.loaded? && !only

          added = @key unless selected.empty? || selected.include?(@key)
          each_record(added, only) { |record| yield record.attributes.except(added) }
        end

        private

        def rows_with(some_keys) = Enumerator.new { |out| each(some_keys, &out) }

        def by_key?(order)
          order.respond_to?(:expr) && order.expr == @relation.klass.arel_table[@key.to_s]
        end

        # `added` is the primary key, if the relation does not select it.
        def each_record(added, only, &)
          return uncached { @relation.clone.to_a }.each(&) unless pages?

          scope = added ? @relation.select(added) : @relation
          return scope.find_each(batch_size: PAGE, &) if in_key_order? && !only

          each_by_keys(scope, only || keys, &)
        end

        # A part of a query that groups or computes may give other rows than the whole does.
        def pages?
          return false unless @key.is_a?(String) && @relation.from_clause.empty?
          return false if @relation.distinct_value || @relation.eager_loading?

          @relation.group_values.empty? && (selected - @relation.klass.column_names).empty?
        end

        # `find_each` ignores an order, and may skip rows that a join repeats.
        def in_key_order?
          lists = [@relation.order_values, @relation.joins_values,
                   @relation.left_outer_joins_values]
          lists.all?(&:empty?) && @relation.offset_value.nil?
        end

        # One query settles the order, which may be random or have ties. Only the keys are kept.
        def keys
          ordered = @relation.order_values.any? ? @relation : @relation.order(@key)
          uncached { ordered.pluck(@key) }
        end

        def each_by_keys(scope, all_keys)
          table = @relation.klass.unscoped.merge(scope.only(:select))
          all_keys.each_slice(PAGE) do |page|
            found = uncached { table.where(@key => page).to_h { |record| [record.id, record] } }
            page.each { |key| yield found[key] if found.key?(key) } # It may have been deleted.
          end
        end

        def selected = @relation.select_values.flat_map { |value| value.to_s.split(/\s*,\s*/) }

        # In a job or a request, the query cache would keep every page.
        def uncached(&) = @relation.klass.uncached(&)
      end
    end
  end
end
