# frozen_string_literal: true

module TensorFlow
  module Keras
    module Training
      # Refuses labels that a built-in loss would take without a word, and learn nonsense from. A
      # user's own loss may give its labels any meaning.
      class LabelCheck
        include Dispatch::Support

        # Labels that were computed, as by resizing an image, may miss a bound by a rounding error.
        SLACK = 1e-4

        # `spec` is that of the model's output.
        def initialize(output_name, loss, spec)
          @output_name = output_name
          @loss = loss
          @spec = TensorSpec.new(spec.shape, spec.dtype) # It may be a tensor of a trace.
          @built_in = !loss.nil? && Declaration.known_maths?(loss)
          @sparse = loss.is_a?(Losses::SparseCategoricalCrossentropy)
          return unless loss.instance_of?(Losses::CategoricalCrossentropy) && classes == 1

          invalid!("#{output_name} has one class, so categorical_crossentropy is always 0; " \
                   "use binary_crossentropy")
        end

        def needs_numbers? = @built_in || @sparse

        def check_values(labels, weights)
          return unless labels.element_count.positive? && needs_numbers?

          if labels.dtype == :string
            invalid!("the labels of #{@output_name} must be numbers, not strings; only a model " \
                     "of one output takes names, in a list with one for each sample")
          end
          @sparse ? check_classes(labels) : check_range(labels, weights)
        end

        # Traces the loss, so that it refuses a shape before any training, and not after the first
        # epoch.
        def check_shape(labels)
          return unless @built_in && @spec.shape && labels.shape != @accepted_shape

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
          Targets.refuse_fractions(@loss.name, labels)
          found = extremes(labels)
          return if classes.nil? || found.all? { |label| (0...classes).cover?(label) }

          invalid!("the labels run from #{found.join(" to ")}, " \
                   "and #{@output_name} has #{classes} classes")
        end

        def check_range(labels, weights)
          declaration = Declaration.of(@loss.class)
          range = declaration.label_range
          return if range.nil? || within?(range, labels)
          return if weights && within?(range, counted(labels, weights))

          invalid!("the labels of #{@output_name} run from #{extremes(labels).join(" to ")}, " \
                   "and #{@loss.name} takes labels #{declaration.label_words}")
        end

        # A weight of 0 is how a sample without a label is left out.
        def counted(labels, weights)
          Tf.where(Targets.weights_for(labels, weights).ne(0), cast_to(labels, :float), 0.0)
        end

        def within?(range, labels)
          least, most = extremes(labels)
          least >= range.begin - SLACK && (range.end.nil? || most <= range.end + SLACK)
        end
      end
    end
  end
end
