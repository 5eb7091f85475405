# frozen_string_literal: true

require_relative "../finite"
require_relative "batches"

module TensorFlow
  module Keras
    # Turns what `fit` and `evaluate` are given into batches, and readies the model and its compilation for them.
    class Feeder
      include Dispatch::Support

      # With a `purpose`, such as "training", it refuses NaN and infinity, and names the data so.
      def initialize(model, compilation, class_weight = nil, purpose = nil)
        @model = model
        @compilation = compilation
        @class_weight = class_weight
        @purpose = purpose
      end

      # For `predict`, which passes over a dataset's labels.
      def inputs(x, batch_size)
        return Batches::InMemory.new(accepted(x), Feeder.batch_size(batch_size)) unless x.is_a?(Data::Dataset)

        Batches::FromDataset.new(x) { |element| accepted(element.is_a?(Array) ? element.first : element) }
      end

      def held_out(data, batch_size)
        return batches(data, nil, nil, nil) if data.is_a?(Data::Dataset)
        return batches(*data.values_at(0, 1, 2), batch_size) if data.is_a?(Array) && data.size.between?(1, 3)

        invalid!("validation_data: must be [x, y], [x, y, weights] or a dataset, got #{brief(data)}")
      end

      # Class weights are for training only.
      def split(batches, fraction)
        return [batches, nil] if fraction.nil? || fraction.zero?

        batches.split(fraction).tap { |_, held_out| held_out.data[2] = nil if @class_weight }
      end

      def batches(x, y, sample_weight, batch_size)
        unless x.is_a?(Data::Dataset)
          batches = Batches::InMemory.new(convert(x, y, sample_weight), Feeder.batch_size(batch_size))
          check(batches.data, batches)
          return batches
        end

        invalid!("a dataset brings its own labels, weights and batches") if y || sample_weight || batch_size
        Batches::FromDataset.new(x) do |element|
          batch = convert(*(element.is_a?(Array) ? element : [element]))
          check(batch, [batch], "a batch of ")
          batch
        end
      end

      def self.batch_size(size) = size.nil? ? 32 : whole(size, "batch_size")

      def self.whole(value, name, least = 1)
        return value if value.is_a?(Integer) && value >= least

        raise InvalidArgumentError, "#{name}: must be an Integer of at least #{least}, got #{value.inspect}"
      end

      def self.limit(batches, steps, name)
        return Batches::Limited.new(batches, whole(steps, name)) if steps
        return batches unless batches.size == Float::INFINITY

        raise InvalidArgumentError, "the dataset never ends; pass #{name}:"
      end

      private

      def accepted(x) = x.nil? ? invalid!("there is no input x") : @model.__send__(:accept_input, x)

      def convert(x, y = nil, sample_weight = nil)
        x = accepted(x)
        resolve(x) unless @compilation.resolved?
        labels = per_output(y, @compilation.names, "y")
        [x, labels, weights(labels, sample_weight)]
      end

      def resolve(x)
        specs = Dispatch::Structure.map(x) { |part| TensorSpec.new([nil, *part.shape.drop(1)], part.dtype) }
        outputs = Invocation.rehearse(@model, [specs], {})
        @compilation.resolve(@model.__send__(:output_names, outputs), Dispatch::Structure.flatten(outputs), specs)
      end

      # `batches` are the same data, cut to size.
      def check(data, batches, part = nil)
        check_finite(data, batches, "#{part}the #{@purpose}") if @purpose
        @compilation.check_labels(*data)
      end

      def check_finite(data, batches, title)
        problems = data.zip(%w[x y weights]).filter_map { |values, name| Finite.problem(values, "#{title} #{name}") }
        Finite.refuse(problems.first) if problems.any? && !@model.trainer.copes_with?(batches)
      end

      def per_output(value, names, what)
        return [nil] * names.size if value.nil?

        parts = Parts.split(value, names, what, optional: true)
        parts.map { |part| part && Parts.naming_odd_row(part) { tensor(part) } }
      end

      def weights(labels, sample_weight)
        names = @compilation.names
        if @class_weight
          invalid!("class_weight: is for one output, and no sample_weight") if sample_weight || !names.one?
          return [by_class(labels.first)]
        end
        return unless sample_weight

        shared = names.size > 1 && !one_per_output?(sample_weight)
        per_output(shared ? [sample_weight] * names.size : sample_weight, names, "sample_weight")
      end

      def one_per_output?(weights) = weights.is_a?(Hash) || (weights.is_a?(Array) && !weights.first.is_a?(Numeric))

      # A class that is not listed weighs 1.
      def by_class(labels)
        keys = @class_weight.keys
        invalid!("class_weight: takes class numbers as keys, got #{keys}") unless keys.all?(Integer)
        invalid!("class_weight: needs labels that are numbers") if labels.nil? || labels.dtype == :string
        one_hot = labels.num_dims > 1 && labels.shape.last > 1
        classes = one_hot ? Math.argmax(labels, axis: -1) : cast_to(labels, :int64)
        listed = cast_to(Tf.expand_dims(classes, -1).eq(keys), :float)
        Math.reduce_sum(listed * @class_weight.values, axis: -1) + (1 - Math.reduce_sum(listed, axis: -1))
      end
    end
    private_constant :Feeder
  end
end
