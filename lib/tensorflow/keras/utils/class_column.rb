# frozen_string_literal: true

module TensorFlow
  module Keras
    module Utils
      # The actual or the predicted classes of a confusion matrix, in whatever form they came.
      class ClassColumn
        include Dispatch::Support

        # A String and a Symbol of the same text are one class.
        def self.key(label) = (label in String | Symbol) ? DisplayText.utf8(label) : label

        # An Integer, a String, a Symbol or a boolean for each sample.
        attr_reader :classes

        # For probabilities and one-hot rows, how many classes they tell apart, and otherwise nil.
        # Their `classes` are places among the labels.
        attr_reader :width

        def initialize(given, name)
          @name = name
          items = samples(given)
          items = items.map(&:first) if items.all? { |item| item.is_a?(Array) && item.size == 1 }
          @classes = items.first.is_a?(Array) ? from_rows(items) : from_scalars(items)
        end

        # Whether each sample was one probability, which gave the class 0 or 1.
        def probabilities? = @probabilities == true

        # One of :number, :name and :boolean.
        def kind = kind_of_class(@classes.first)

        private

        def samples(given)
          items = known(given)
          items = known(items.to_a) if items.is_a?(Enumerable) && !(items in Array | Hash)
          return items if items.is_a?(Array) && !items.empty?

          invalid!("#{@name} needs an entry for each sample, got #{brief(items)}")
        end

        def kind_of_class(item)
          case item
          when String, Symbol then :name
          when true, false then :boolean
          when Numeric then :number if item.real? && item.finite?
          end
        end

        def from_scalars(items)
          kind = kind_of_class(items.first)
          odd = items.index { |item| kind.nil? || kind_of_class(item) != kind }
          if odd
            invalid!("#{@name}[#{odd}] is #{brief(items[odd])}; classes must be all finite " \
                     "numbers, all Strings or Symbols, or all booleans")
          end

          kind == :number ? from_numbers(items) : items
        end

        def from_numbers(numbers)
          return numbers.map(&:to_i) if numbers.all? { |number| number == number.to_i }

          unless numbers.all? { |number| number.between?(0, 1) }
            invalid!("#{@name} has numbers that are neither whole nor from 0 to 1; " \
                     "turn logits into probabilities with sigmoid")
          end

          @width = 2
          @probabilities = true
          numbers.map { |probability| probability > 0.5 ? 1 : 0 }
        end

        def from_rows(rows)
          @width = rows.first.size
          rows.each_with_index.map do |row, index|
            invalid!("#{@name}[#{index}] is no row of #{@width} scores") unless scores?(row)
            best = row.max
            # A model may be undecided, but a tie in the truth means no class, or several.
            if @name == "actual" && row.count(best) > 1
              invalid!("actual[#{index}] must mark exactly one class")
            end

            row.index(best)
          end
        end

        def scores?(row)
          return false unless row.is_a?(Array) && row.size == @width && !row.empty?

          row.all? { |score| score.is_a?(Numeric) && score.real? && !score.to_f.nan? }
        end
      end
      private_constant :ClassColumn
    end
  end
end
