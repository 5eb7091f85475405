# frozen_string_literal: true

module TensorFlow
  module Keras
    module Metrics
      # The area under a curve that has a point for each threshold of a Confusion. The thresholds
      # rise, so the curve runs from right to left.
      class Curve
        def initialize(counts)
          @counts = counts
        end

        # A scalar, or an area for each label if the counts are kept apart.
        def area(kind, summation)
          interpolated = kind == "PR" && summation == "interpolation"
          strips = interpolated ? precision_strips : strips(*points(kind), summation)
          Math.reduce_sum(strips, axis: 0)
        end

        private

        # Their x and their y.
        def points(kind)
          case kind
          when "ROC" then [@counts.false_positive_rate, @counts.recall]
          when "PR" then [@counts.recall, @counts.precision]
          else gains
          end
        end

        # Recall and precision on a scale where calling everything positive has a precision of 0.
        def gains
          found = @counts.true_positives
          odds = Math.divide_no_nan(@counts.positives, @counts.negatives)
          recall, precision = [@counts.false_negatives, @counts.false_positives].map do |mistakes|
            1 - (odds * Math.divide_no_nan(mistakes, found))
          end
          [Tf.where(found.eq(0), 0, NN.relu(recall)), precision]
        end

        def strips(x, y, summation)
          heights = case summation
                    when "minoring" then Math.minimum(*ends(y))
                    when "majoring" then Math.maximum(*ends(y))
                    else ends(y).reduce(:+) / 2
                    end
          widths(x) * heights
        end

        # Precision is not linear between two thresholds. The true positives are taken to be
        # `slope * predicted + offset` there, and their share of the predicted ones is integrated.
        def precision_strips
          found = @counts.true_positives
          predicted = found + @counts.false_positives
          more, fewer = ends(predicted)
          slope = Math.divide_no_nan(widths(found), NN.relu(more - fewer))
          offset = ends(found).last - (slope * fewer)
          growth = Math.log(Tf.where((more > 0) & (fewer > 0), more / fewer, 1))
          Math.divide_no_nan(slope * (widths(found) + (offset * growth)), @counts.positives)
        end

        # The values at the lower threshold of each strip, and those at the higher one.
        def ends(values) = [values[...-1], values[1..]]
        def widths(values) = ends(values).reduce(:-)
      end
      private_constant :Curve
    end
  end
end
