# frozen_string_literal: true

module TensorFlow
  module Keras
    class FeatureSpace < Layer
      # What `infer` finds in one column, in bounded memory, and the kind that follows from it.
      class Survey
        Values = Dispatch::Records::Values

        # Text with more distinct values is hashed.
        MOST_CATEGORIES = 1000
        HASHED = {kind: "string_hashed", num_bins: 1024}.freeze
        # With fewer records, it means nothing that all values differ.
        ENOUGH = 20
        ID_NAME = /(\A|[_ ])(id|uuid|guid)\z/i
        CAMEL_ID_NAME = /[a-z](Id|ID)\z/
        # A date or a time as a database exports it, such as 2024-01-31 09:30:00 UTC.
        DATE = /\A\d{4}-\d\d-\d\d([ T]\d\d:\d\d[\d:.]* ?(Z|[A-Z]{3,5}|[-+][\d:]+)?)?\z/

        class << self
          # The kind of each feature, and the reason for each column that is none.
          def choose(source, except)
            surveys = {}
            source.each do |table|
              table.require_names(except)
              table.names.each { |name| (surveys[name] ||= new(name)).add(table, except) }
            end
            reasons = surveys.transform_values(&:objection).compact
            except.each { |name| reasons[name] = "as asked" }
            reasons[source.label] = "the label" if source.label
            [surveys.except(*reasons.keys).transform_values(&:kind), reasons]
          end
        end

        def initialize(name)
          @name = name
          @kinds = Hash.new(0)
          @distinct = {}
          @counted = @words = 0
          @digits_only = @dates_only = @counts_up = true
        end

        def add(table, except)
          return if except.include?(@name)

          table.values(@name).each_with_index do |value, place|
            kind = Values.kind(value)
            next if kind == :gap

            @kinds[kind] += 1
            note(value) if kind.is_a?(Symbol)
            next unless numbers? && @kinds.key?(:string)

            table.refuse(@name, place, value, kind == :string ? "a number" : "text, as before")
          end
        end

        # Why it is no feature, or nil.
        def objection
          other = @kinds.keys.grep(Class).first
          return "holds #{other}; give a number or a category made from it" if other
          return "always empty" if @kinds.empty?
          return "an id, by its name" if ID_NAME.match?(@name) || CAMEL_ID_NAME.match?(@name)
          return "always the same" if @distinct.size == 1

          numbers? ? objection_to_numbers : objection_to_text
        end

        def kind
          return "float_normalized" if numbers?
          return "text" if prose?

          @distinct.size > MOST_CATEGORIES ? HASHED : "string_categorical"
        end

        private

        def count = @kinds.values.sum
        def numbers? = @kinds.key?(:integer) || @kinds.key?(:float)

        # The share of distinct values among those that were counted.
        def variety = @counted < ENOUGH ? 0 : @distinct.size.fdiv(@counted)
        def prose? = variety > 0.5 && @words >= 3 * count

        def note(value)
          if @distinct.size <= MOST_CATEGORIES
            @distinct[Values.text(value)] = true
            @counted += 1
          end
          return note_text(value.to_s.b) unless value.is_a?(Numeric)

          @counts_up &&= @last.nil? || value == @last + 1
          @last = value
        end

        def note_text(text)
          @words += text.split.size
          @dates_only &&= DATE.match?(text)
          @digits_only &&= text.match?(/\A-?\d+(\.\d+)?\z/)
        end

        def objection_to_numbers = ("an id: it counts the records" if @counts_up && count >= ENOUGH)

        def objection_to_text
          return "holds dates; give a number or a category made from it" if @dates_only
          return "numbers as text; convert them" if @digits_only && @distinct.size > ENOUGH

          "an id: most values come only once" if variety > 0.7 && !prose?
        end
      end
      private_constant :Survey
    end
  end
end
