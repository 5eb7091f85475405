# frozen_string_literal: true

require "set"
require_relative "record_values"

module TensorFlow
  module RailsSupport
    # Gives Active Record a tensor's value wherever it takes a value. Its types know nothing of
    # tensors: they would store true for any, or the text of `inspect`. A model's own writers and
    # scopes still get the tensor.
    module ActiveRecordValues
      # A module whose methods replace each tensor among their arguments.
      def self.converting(*names)
        ::Module.new do
          names.each do |name|
            define_method(name) do |*arguments, &block|
              super(*arguments.map { |argument| RecordValues.of(argument) }, &block)
            end
            ruby2_keywords(name)
          end
        end
      end
      private_class_method :converting

      # Prepended to ActiveRecord::Base.
      module Record
        def write_attribute(name, value)
          super(name, RecordValues.for_attribute(self.class, name, value))
        end

        def _write_attribute(name, value)
          super(name, RecordValues.for_attribute(self.class, name, value))
        end

        def update_columns(attributes) = super(RecordValues.for_attributes(self.class, attributes))

        # Adding to a tensor would round the stored number to the tensor's dtype.
        def increment(name, by = 1) = super(name, RecordValues.for_attribute(self.class, name, by))

        private

        def write_store_attribute(store, key, value) = super(store, key, RecordValues.of(value))
      end

      # Prepended to ActiveRecord::Relation.
      module Relation
        def update_all(updates) = super(RecordValues.for_attributes(klass, updates))
        def update_counters(counters) = super(RecordValues.for_attributes(klass, counters))
      end

      # Prepended to what `insert_all` and `upsert_all` use.
      module Insertion
        def map_key_with_value
          super { |name, value| yield name, RecordValues.for_attribute(model, name, value) }
        end
      end

      ::ActiveRecord::Base.prepend(Record)
      ::ActiveRecord::Base.singleton_class.prepend(converting(:find, :find_by, :sanitize_sql_array))
      ::ActiveRecord::Relation.prepend(
        Relation, converting(:find, :exists?, :build_where_clause, :build_having_clause)
      )
      ::ActiveRecord::Associations::CollectionProxy.prepend(converting(:find))
      ::ActiveRecord::InsertAll.prepend(Insertion)
      ::Arel::Nodes.singleton_class.prepend(converting(:build_quoted))
    end
  end
end
