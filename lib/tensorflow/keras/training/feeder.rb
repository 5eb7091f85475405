# frozen_string_literal: true

require_relative "../finite"
require_relative "batches"
require_relative "label_names"
require_relative "record_feed"

module TensorFlow
  module Keras
    module Training
      # Turns what `fit` and `evaluate` are given into batches, and readies the model and its
      # compilation for them.
      class Feeder
        include Dispatch::Support

        DEFAULT_BATCH_SIZE = 32

        class << self
          def batch_size(size) = size.nil? ? DEFAULT_BATCH_SIZE : whole_number(size, "batch_size")

          def whole_number(value, name, least = 1)
            return value if value.is_a?(Integer) && value >= least

            raise InvalidArgumentError,
                  "#{name}: must be an Integer of at least #{least}, got #{value.inspect}"
          end

          # Passes of `steps` batches each, which go round the data.
          def per_epoch(batches, steps)
            return Batches::Limited.new(batches, whole_number(steps, "steps_per_epoch")) if steps

            finite(batches, "steps_per_epoch")
          end

          # At most `steps` batches. `name` is the option that gave that number.
          def first(batches, steps, name)
            steps ? Batches::First.new(batches, whole_number(steps, name)) : finite(batches, name)
          end

          # x as the model with this state takes it.
          def inputs(state, x)
            raise InvalidArgumentError, "there is no input x" if x.nil?

            state.accept_input(x)
          end

          private

          def finite(batches, name)
            return batches unless batches.size == Float::INFINITY

            raise InvalidArgumentError, "the dataset never ends; pass #{name}:"
          end
        end

        # The name of the column that had the labels, or nil.
        attr_reader :label

        # With a `purpose`, such as "training", it refuses NaN and infinity, and names the data so.
        def initialize(model, compilation, class_weight = nil, purpose = nil)
          @state = State.of(model)
          @compilation = compilation
          @class_weight = class_weight
          @purpose = purpose
          return if !class_weight || class_weight.is_a?(Hash)

          invalid!("class_weight: must be a Hash by class, got #{brief(class_weight)}")
        end

        def batches(x, y, sample_weight, batch_size)
          if @state.records?(x)
            @label = y if y in String | Symbol
            feed = RecordFeed.new(self, @state, x, y, sample_weight)
            return feed.batches(batch_size, trains?)
          end
          if x.is_a?(Data::Dataset)
            return dataset_batches(x) unless y || sample_weight || batch_size

            invalid!("a dataset brings its own labels, weights and batches")
          end

          data = convert(x, numbered(x, y), sample_weight)
          batches = Batches::InMemory.new(data, Feeder.batch_size(batch_size))
          check(data, batches)
          batches
        end

        # `label` is the name of the column that has the training labels, or nil.
        def validation_batches(data, batch_size, label = nil)
          return batches(data, nil, nil, nil) if data.is_a?(Data::Dataset)
          return batches(data, label, nil, batch_size) if label && only_records?(data)
          if data.is_a?(Array) && data.size.between?(1, 3)
            return batches(*data.values_at(0, 1, 2), batch_size)
          end

          invalid!("validation_data: must be [x, y], [x, y, weights] or a dataset, " \
                   "got #{brief(data)}")
        end

        # The batches for training, and those for validation or nil.
        def split(batches, fraction)
          return [batches, nil] if fraction.nil? || fraction.zero?

          training, validation = batches.split(fraction)
          validation.drop_weights if @class_weight # Those are for training only.
          [training, validation]
        end

        def convert(x, y = nil, sample_weight = nil)
          x = Feeder.inputs(@state, x)
          resolve(x) unless @compilation.resolved?
          labels = Parts.per_output(y, @compilation.names, "y")
          [x, labels, weights(labels, sample_weight)]
        end

        # `batches` are the same data, cut to size.
        def check(data, batches, part = nil)
          check_finite(data, batches, "#{part}the #{@purpose}") if @purpose
          @compilation.check_labels(*data)
        end

        # What converts such labels, or nil if the model takes them only as they are.
        def labels_for(x, labels)
          outputs = Dispatch::Structure.flatten(resolve(x))
          return unless outputs.one?

          output = @compilation.outputs.first
          named = Labels.text?(labels) && output.label_check.needs_numbers?
          Labels.new(@state, outputs.first, output.loss) if named || @state.feature_spaces.any?
        end

        private

        def trains? = @purpose == "training"
        def numbered(x, labels) = LabelNames.new(self, @state, trains?).numbered(x, labels)

        # As against [x, y], where x may be a Hash of columns.
        def only_records?(data)
          return @state.records?(data) unless data.is_a?(Array)

          data.all? { |one| Dispatch::Records.list?([one]) }
        end

        def dataset_batches(dataset)
          names = LabelNames.new(self, @state, trains?, dataset)
          Batches::FromDataset.new(dataset) do |element|
            x, y, *weights = element.is_a?(Array) ? element : [element]
            batch = convert(x, names.numbered(x, y), *weights)
            check(batch, [batch], "a batch of ")
            batch
          end
        end

        def resolve(x)
          specs = Dispatch::Structure.map(x) { |part| Parts.any_batch(part) }
          outputs = DryRun.call(@state.owner, [specs])
          names = @state.output_names(outputs)
          @compilation.resolve(names, output_specs(outputs), specs) unless @compilation.resolved?
          outputs
        end

        # A stateful layer fixes the batch size, and labels are checked for all batches at once.
        def output_specs(outputs)
          specs = Dispatch::Structure.flatten(outputs)
          stateful = @state.all_layers.any? { |layer| State.of(layer)[:stateful] }
          stateful ? specs.map { |spec| Parts.any_batch(spec) } : specs
        end

        def check_finite(data, batches, title)
          x, *rest = data
          problems = [@state.unfilled(x), *rest].zip(%w[x y weights]).filter_map do |values, name|
            Finite.problem(values, "#{title} #{name}")
          end
          Finite.refuse(problems.first) if problems.any? && !@state.trainer.copes_with?(batches)
        end

        def weights(labels, sample_weight)
          if @class_weight
            return [weights_by_class(labels.first)] if labels.size == 1 && !sample_weight

            invalid!("class_weight: is for one output, and no sample_weight")
          end
          Parts.weights_per_output(sample_weight, @compilation.names) if sample_weight
        end

        # A class that is not listed weighs 1.
        def weights_by_class(labels)
          keys = @class_weight.keys.map do |key|
            (@state.classes&.number(key) unless key.is_a?(Integer)) || key
          end
          unless keys.all?(Integer)
            invalid!("class_weight: takes class numbers as keys, got #{keys}")
          end
          if labels.nil? || labels.dtype == :string
            invalid!("class_weight: needs labels that are numbers")
          end

          one_hot = labels.num_dims > 1 && labels.shape.last > 1
          classes = one_hot ? Math.argmax(labels, axis: -1) : cast_to(labels, :int64)
          matches = cast_to(Tf.expand_dims(classes, -1).eq(keys), :float)
          unlisted = 1 - Math.reduce_sum(matches, axis: -1)
          Math.reduce_sum(matches * @class_weight.values, axis: -1) + unlisted
        end
      end
    end
  end
end
