# frozen_string_literal: true

require_relative "../classes"

module TensorFlow
  module Keras
    module Training
      # Turns labels into what the loss takes. Strings, Symbols and booleans name
      # classes, which the model learns in its first training.
      class Labels
        Values = Dispatch::Records::Values
        # How far an endless dataset is searched for its classes.
        MOST_SEARCHED = 100_000

        # Whether they start with a String or a Symbol. It is quick, whatever their number.
        def self.text?(labels)
          labels = labels.first while labels.is_a?(Array)
          labels.is_a?(Tensor) ? labels.dtype == :string : (labels in String | Symbol)
        end

        # `output` is the spec of the model's only output, and `loss` its loss.
        def initialize(state, output, loss)
          @state = state
          @units = output.shape&.last if output.shape&.size == 2
          @loss = loss
        end

        # One plain value for each record, or nil for labels that are more than that.
        def plain(labels)
          labels = labels.value if labels.is_a?(Tensor) && (labels.dtype in :string | :bool)
          return unless labels.is_a?(Array)

          flat = labels.map { |label| (label in [_]) ? label.first : label }
          flat if flat.none? { |label| label in Array | Hash | Tensor }
        end

        def names?(labels) = plain(labels)&.any? { _1 in String | Symbol | true | false }

        # The classes to learn. Where `labels` are only the first of many and lack some, it reads
        # on in `source`, which yields pairs of inputs and labels.
        def classes_for(labels, source, endless:)
          return @state.class_order if @state.class_order

          found = classes_in(plain(labels))
          source && found.size < class_count ? search(source, endless) : found
        end

        def learn(names)
          unless names.size == class_count
            Backend.invalid!("the labels have #{names.size} classes, #{names.first(10)}, and the " \
                             "model's #{@units} output units stand for #{class_count}")
          end

          @state.classes = Classes.new(@state.class_order || names.sort_by(&:to_s), threshold)
        end

        # The threshold depends on whether the loss takes logits, which each `compile` may change.
        def follow_loss
          known = @state.classes
          return if known.nil? || known.threshold == threshold

          @state.classes = Classes.new(known.names, threshold)
        end

        # `first` is the place of the first record, or nil if that is not known.
        def convert(labels, first)
          values = plain(labels)
          return labels unless values

          named = names?(values)
          numbers = values.map.with_index do |label, row|
            number(label, first && (first + row), named)
          end
          one_hot = named && @units != 1 && !@loss.is_a?(Losses::SparseCategoricalCrossentropy)
          one_hot ? Tf.one_hot(numbers, @units) : numbers
        end

        private

        # How many classes the model's output stands for.
        def class_count
          Backend.invalid!("named labels need an output of shape [batch, units]") unless @units

          [@units, 2].max
        end

        # The classes among some labels. One boolean brings the other with it.
        def classes_in(labels)
          found = labels.uniq.reject { Values.gap?(_1) }
          return [false, true] if !found.empty? && found.all? { _1 in true | false }

          found.filter_map { Values.text(_1)&.dup&.force_encoding(Encoding::UTF_8) }.uniq
        end

        # It stops once it has enough. Any further class is refused when training comes to it.
        def search(source, endless)
          found = []
          searched = 0
          source.each do |_inputs, labels|
            names = plain(labels)
            found |= classes_in(names)
            searched += names.size
            break if found.size >= class_count || (endless && searched > MOST_SEARCHED)
          end
          found
        end

        def number(label, place, named)
          Backend.invalid!("#{record(place)} has no label") if Values.gap?(label)
          found = named ? classes.number(label) : (label if label.is_a?(Numeric))
          return found.is_a?(Integer) ? found : found.to_f if found

          Backend.invalid!("the label of #{record(place)} must be " \
                           "#{named ? "one of #{classes.names.first(10)}" : "a number"}, " \
                           "got #{Values.show(label)}")
        end

        def record(place) = place ? "record #{place}" : "a sample"

        def classes
          @state.classes ||
            raise(FailedPreconditionError, "the model has no classes; it learns them in fit")
        end

        def threshold
          last = @state.all_layers.last
          return 0.5 if last.respond_to?(:activation) && last.activation == :sigmoid

          signed = @loss.is_a?(Losses::Hinge) || @loss.is_a?(Losses::SquaredHinge)
          signed || (@loss.respond_to?(:from_logits) && @loss.from_logits) ? 0.0 : 0.5
        end
      end
    end
  end
end
