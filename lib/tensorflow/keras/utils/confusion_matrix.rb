# frozen_string_literal: true

require_relative "../display_text"
require_relative "class_column"
require_relative "class_labels"

module TensorFlow
  module Keras
    # Python's keras.utils.
    module Utils
      # Counts how often each actual class was taken for each predicted one. Each side has an entry
      # for each sample: a class number, a String, a Symbol, a boolean, a probability, or a row of
      # scores such as a one-hot row. `labels:` lists the classes in the order of their numbers.
      #
      # @example
      #   scores = [[0.9, 0.1], [0.2, 0.8], [0.6, 0.4]]
      #   actual = %w[ham spam spam]
      #   matrix = Tf::Keras::Utils.confusion_matrix(actual, scores, labels: %w[ham spam])
      #   matrix.counts # => [[1, 0], [1, 1]]
      #   matrix.recall # => {"ham" => 1.0, "spam" => 0.5}
      def self.confusion_matrix(actual, predicted, labels: nil)
        columns = [ClassColumn.new(actual, "actual"), ClassColumn.new(predicted, "predicted")]
        sizes = columns.map { |column| column.classes.size }
        if sizes.first != sizes.last
          raise InvalidArgumentError,
                "actual has #{sizes.first} samples, and predicted #{sizes.last}"
        end

        classes = ClassLabels.new(labels, columns)
        ConfusionMatrix.new(classes.labels, *columns.map { |column| classes.places(column) })
      end

      # What {Utils.confusion_matrix} gives. It prints as a table.
      class ConfusionMatrix
        # The classes, in the order of the rows and of the columns.
        attr_reader :labels

        # An Array for each actual class, with a count for each predicted one.
        attr_reader :counts

        # @api private
        def initialize(labels, rows, columns)
          @labels = labels.freeze
          @counts = labels.map { [0] * labels.size }
          rows.zip(columns) { |row, column| @counts[row][column] += 1 }
          @counts.each(&:freeze).freeze
        end

        # The share of all samples that were predicted rightly.
        def accuracy = hits.sum.fdiv(@counts.sum(&:sum))

        # For each label, the share of its predictions that were right, or nil if it had none.
        def precision = shares(@counts.transpose)

        # For each label, the share of its samples that were found, or nil if it had none.
        def recall = shares(@counts)

        # The table, with each class's recall and precision at its edges.
        def to_s
          rows = table
          widths = rows.transpose.map { |cells| cells.map { DisplayText.width(_1) }.max }
          lines = rows.map do |name, *cells|
            figures = cells.zip(widths.drop(1)).map { |cell, width| DisplayText.rjust(cell, width) }
            [DisplayText.ljust(name, widths.first), *figures].join("  ").rstrip
          end
          [*lines, "accuracy #{percent(accuracy)} of #{@counts.sum(&:sum)}"].join("\n")
        end

        # The table, so that a console shows it.
        def inspect = "#<#{self.class}\n#{self}>"

        private

        def hits = @counts.each_with_index.map { |row, index| row[index] }
        def percent(share) = share ? format("%.1f%%", 100 * share) : "-"

        def shares(groups)
          ratios = hits.zip(groups.map(&:sum)).map { |hit, all| hit.fdiv(all) if all.positive? }
          @labels.zip(ratios).to_h
        end

        def table
          ascii = Encoding.default_external != Encoding::UTF_8
          names = @labels.map { |label| DisplayText.safe(label, ascii:) }
          body = names.zip(@counts, recall.values).map do |name, row, share|
            [name, *row.map(&:to_s), percent(share)]
          end
          [["actual \\ predicted", *names, "recall"], *body,
           ["precision", *precision.values.map { |share| percent(share) }, ""]]
        end
      end
    end
  end
end
