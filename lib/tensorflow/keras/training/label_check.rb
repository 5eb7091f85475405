# frozen_string_literal: true

module TensorFlow
  module Keras
    # Refuses labels that a built-in loss would take without a word, and learn nonsense from.
    class LabelCheck
      include Targets

      # Labels that were computed, as by resizing an image, may miss a bound by a rounding error.
      SLACK = 1e-4
      RANGES = {
        Losses::BinaryCrossentropy => [0..1, "from 0 to 1"],
        Losses::CategoricalCrossentropy => [0.., "that are one-hot or probabilities"],
        Losses::Hinge => [-1..1, "of -1 or 0, and 1"],
        Losses::SquaredHinge => [-1..1, "of -1 or 0, and 1"]
      }.freeze

      # `spec` is that of the model's output.
      def initialize(output_name, loss, spec)
        @output_name = output_name
        @loss = loss
        @spec = spec
        @sparse = loss.is_a?(Losses::SparseCategoricalCrossentropy)
        return unless loss.instance_of?(Losses::CategoricalCrossentropy) && classes == 1

        invalid!("#{output_name} has one class, so categorical_crossentropy is always 0; use binary_crossentropy")
      end

      # A user's own loss may give its labels any meaning.
      def built_in? = Catalog.built_in?(@loss) && !@loss.is_a?(Losses.const_get(:Wrapped))

      def check_values(labels, weights)
        return unless labels.element_count.positive? && (built_in? || @sparse)

        invalid!("the labels of #{@output_name} must be numbers, not strings") if labels.dtype == :string
        @sparse ? check_classes(labels) : check_range(labels, weights)
      end

      # Traces the loss, so that it refuses a shape before any training, and not after the first epoch.
      def check_shape(labels)
        return unless built_in? && @spec.shape && labels.shape != @accepted_shape

        Tracing::Trace.new([labels, @spec]) { |(y_true, y_pred)| @loss.call(y_true, y_pred) }
        @accepted_shape = labels.shape
      end

      private

      def classes = @spec.shape&.last

      def extremes(labels)
        labels = cast_to(labels, :int32) if labels.dtype == :bool
        [Math.reduce_min(labels).value, Math.reduce_max(labels).value]
      end

      # Under XLA, a class number out of range would only turn the loss into NaN.
      def check_classes(labels)
        refuse_fractions(labels, @loss.name)
        found = extremes(labels)
        return if classes.nil? || found.all? { |label| (0...classes).cover?(label) }

        invalid!("the labels run from #{found.join(" to ")}, and #{@output_name} has #{classes} classes")
      end

      def check_range(labels, weights)
        range, wanted = RANGES[@loss.class]
        return if range.nil? || within?(range, labels)
        return if weights && within?(range, counted(labels, weights))

        invalid!("the labels of #{@output_name} run from #{extremes(labels).join(" to ")}, " \
                 "and #{@loss.name} takes labels #{wanted}")
      end

      # A weight of 0 is how a sample without a label is left out.
      def counted(labels, weights) = Tf.where(weights_for(labels, weights).ne(0), cast_to(labels, :float), 0.0)

      def within?(range, labels)
        least, most = extremes(labels)
        least >= range.begin - SLACK && (range.end.nil? || most <= range.end + SLACK)
      end
    end
    private_constant :LabelCheck
  end
end
