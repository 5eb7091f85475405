# frozen_string_literal: true

require_relative "../record_source"
require_relative "labels"
require_relative "record_batches"

module TensorFlow
  module Keras
    module Training
      # What a Feeder does with records: it makes the model's inputs and labels from them.
      class RecordFeed
        # With fewer records, a feature may equal the labels by chance.
        ENOUGH = 20

        # `y` is the name of a column, the labels themselves, or nil.
        def initialize(feeder, state, x, y, sample_weight)
          @feeder = feeder
          @state = state
          @specs = state.record_specs
          by_name = y.is_a?(String) || y.is_a?(Symbol)
          @source = RecordSource.new(x, (y if by_name))
          @labels = y unless by_name
          @weights = sample_weight
          check_arguments
        end

        # `trains` says whether the model may learn its classes from them.
        def batches(batch_size, trains)
          if batch_size && @source.batched?
            Backend.invalid!("a batched dataset brings its own batches")
          end

          size = Feeder.batch_size(batch_size)
          @trains = trains
          return in_memory(size) unless streams?

          RecordBatches.new(@source, size) { |*part| streamed(*part, size) }
        end

        private

        # Lists go by place, and a table's rows may change places between epochs. An Enumerator may
        # have nothing left for a second epoch.
        def streams? = (@source.dataset? || @source.relation?) && !@labels && !@weights

        def check_arguments
          refuse_feature(@source.label) if @specs.any? { |spec| spec.name == @source.label }
          return unless @labels || @weights

          Backend.invalid!("a dataset brings its own labels and weights") if @source.dataset?
          return if @source.ordered?

          Backend.invalid!("a relation without an order by its primary key may not match a list " \
                           "of labels or weights; add order(:id), or name the label's column, " \
                           "as in fit(relation, :churned)")
        end

        def in_memory(size)
          table, labels = @source.whole
          data = convert(table, labels || @labels, @weights)
          Batches::InMemory.new(data, size).tap { |batches| @feeder.check(data, batches) }
        end

        def streamed(table, labels, weights, size)
          data = convert(table, labels, weights)
          @feeder.check(data, Batches::InMemory.new(data, size), "a batch of ")
          data
        end

        def convert(table, labels, weights)
          x = @state.accept_input(RecordSource.tensors(table, @specs))
          coder = @coder ||= @feeder.labels_for(x, labels)
          return @feeder.convert(x, labels, weights) unless coder && labels

          if @trains && table.first.zero?
            refuse_copied_label(table, labels)
            coder.follow_loss
            learn_classes(coder, labels) if @state.classes.nil? && coder.names?(labels)
          end
          @feeder.convert(x, coder.convert(labels, table.first), weights)
        end

        def learn_classes(coder, labels)
          rest = @source unless @source.in_memory?
          coder.learn(coder.classes_for(labels, rest, endless: @source.endless?))
        end

        # `infer` cannot tell which column is the label unless it is told.
        def refuse_copied_label(table, labels)
          inferred = @state.feature_spaces.select { |space| State.of(space).left_out }
          labels = labels.value if labels.is_a?(Tensor) && inferred.any?
          return unless inferred.any? && labels.is_a?(Array) && labels.size >= ENOUGH

          wanted = as_texts(labels.flatten)
          names = inferred.flat_map { |space| space.features.keys }.select { table.name?(_1) }
          copy = names.find { |name| as_texts(table.values(name)) == wanted }
          refuse_feature(copy) if copy && wanted.uniq.size > 1
        end

        def as_texts(values)
          values.map do |value|
            text = Dispatch::Records::Values.text(value)
            {"true" => "1", "false" => "0"}.fetch(text, text)
          end
        end

        def refuse_feature(name)
          Backend.invalid!("#{name} is both the label and a feature, so the model would only " \
                           "copy it; leave it out, as with FeatureSpace.infer(records, " \
                           "label: #{name.to_sym.inspect})")
        end
      end
    end
  end
end
