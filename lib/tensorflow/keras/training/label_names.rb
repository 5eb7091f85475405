# frozen_string_literal: true

require_relative "labels"

module TensorFlow
  module Keras
    module Training
      # Numbers the Strings and Symbols that come as labels beside tensors, as RecordFeed does for
      # records. Any other labels stay as they are.
      class LabelNames
        # `dataset` is where the labels come from a batch at a time, or nil.
        def initialize(feeder, state, trains, dataset = nil)
          @feeder = feeder
          @state = state
          @trains = trains
          @dataset = dataset
        end

        def numbered(x, labels)
          return labels unless Labels.text?(labels)

          coder = @coder ||= @feeder.labels_for(Feeder.inputs(@state, x), labels)
          # A word above numbers is a header row, which converting them will say.
          return labels unless coder&.plain(labels)&.none?(Numeric)

          if @trains || @state.class_order
            coder.follow_loss
            coder.learn(classes(coder, labels)) unless @state.classes
          end
          coder.convert(labels, (0 unless @dataset))
        end

        private

        def classes(coder, labels)
          endless = @dataset&.cardinality == Float::INFINITY
          found = coder.classes_for(labels, @dataset, endless:)
          refuse_numbers(found) unless @state.class_order
          found
        end

        # As names, "10" would come before "2", and an argmax would not be the number.
        def refuse_numbers(names)
          return if names.empty?
          return unless names.all?(String) && names.all? { Labels::Values::DECIMAL.match?(_1.b) }

          Backend.invalid!("the labels are numbers as text, such as #{names.first.inspect}; " \
                           "convert them")
        end
      end
    end
  end
end
