# frozen_string_literal: true

module TensorFlow
  module Keras
    module Utils
      # The classes of a confusion matrix, in order, and each sample's place among them.
      class ClassLabels
        include Dispatch::Support

        # The matrix has the square of this many counts.
        MAX_CLASSES = 4096

        attr_reader :labels

        def initialize(given, columns)
          @labels = given.nil? ? found_in(columns) : listed(given)
          invalid!("there are more than #{MAX_CLASSES} classes") if @labels.size > MAX_CLASSES
          @places = @labels.each_with_index.to_h.transform_keys { |label| ClassColumn.key(label) }
          invalid!("labels: has a class twice") if @places.size < @labels.size
          @numbered = @labels.all?(Integer)
        end

        # A number is a place, unless the labels are themselves numbers.
        def places(column)
          if column.width && column.width != @labels.size
            invalid!("there are scores for #{column.width} classes, and #{@labels.size} labels")
          end
          return column.classes.map { |item| 1 - item } if column.probabilities? && true_first?

          by_place = column.width || (column.kind == :number && !@numbered)
          column.classes.map do |item|
            (by_place ? within_range(item) : @places[ClassColumn.key(item)]) ||
              invalid!("the class #{brief(item)} is not among the #{@labels.size} labels")
          end
        end

        private

        # A lone probability is that of 1 or true, wherever that is listed.
        def true_first? = [[1, 0], [true, false]].include?(@labels)

        def within_range(place) = (place if place.between?(0, @labels.size - 1))

        def listed(given)
          labels = known(given)
          return labels.dup if labels.is_a?(Array)

          invalid!("labels: must be an Array, got #{brief(given)}")
        end

        def found_in(columns)
          kinds = columns.map(&:kind).uniq
          if kinds.include?(:name) && kinds.size > 1
            invalid!("only one side has names; pass labels: in the order of the model's classes")
          end
          return [false, true] if kinds.include?(:boolean)

          width = columns.filter_map(&:width).first
          return [*0...width] if width

          columns.flat_map(&:classes).uniq { ClassColumn.key(_1) }.sort_by { ClassColumn.key(_1) }
        end
      end
      private_constant :ClassLabels
    end
  end
end
