# frozen_string_literal: true

require_relative "../parts"

module TensorFlow
  module Keras
    # What `compile` was given, matched to the model's outputs once those are known.
    class Compilation
      include Support

      Output = Struct.new(:name, :loss, :weight, :metrics, :weighted_metrics, :tracker, :classes)

      attr_reader :optimizer, :given

      def initialize(optimizer, **given)
        @optimizer = optimizer && Optimizers.get(optimizer)
        @given = given
        @total = Metrics::Mean.new(name: "loss")
        # Names are looked up now, so that a mistake raises here.
        Nest.map(given[:loss]) { |loss| Losses.get(loss) }
        Nest.map(given.values_at(:metrics, :weighted_metrics)) do |metric|
          Metrics.get(metric) unless metric.nil? || accuracy?(metric)
        end
      end

      def resolved? = !@outputs.nil?
      def names = @outputs.map(&:name)

      # Each output is a name and a spec. The block gives the labels for those names.
      def resolve(names, specs)
        shared = names.size > 1 && !@given[:loss].respond_to?(:each)
        losses = shared ? [@given[:loss]] * names.size : each_output(:loss, names)
        invalid!("compile needs a loss") if losses.none? && @given[:loss]
        labels = yield(names)
        others = %i[loss_weights metrics weighted_metrics].map { |key| each_output(key, names) }
        columns = [names, specs, labels, losses, *others]
        @outputs = columns.transpose.map { |column| output(names.size > 1, *column) }
      end

      # Every metric, by the name under which it is logged.
      def metrics
        listed = (@outputs || []).flat_map do |output|
          prefix = @outputs.one? ? "" : "#{output.name}_"
          labelled(output).map { |label, metric| ["#{prefix}#{label}", metric] }
        end
        listed.each_with_object({"loss" => @total}) { |(label, metric), all| all[free_label(label, all)] = metric }
      end

      # "min" or "max" for a logged figure, or nil if its metric does not say which is better.
      def best_mode(label)
        metric = metrics[label] or return
        trackers.include?(metric) ? "min" : metric.best_mode
      end

      # The total, and then each output's own loss. `share` is the part of a batch that these rows are.
      def losses(labels, predictions, weights, extra, share = 1)
        columns = @outputs.zip(labels, Nest.flatten(predictions), weights || [])
        own = columns.map { |output, *batch| output_loss(output, *batch, share) }
        terms = own.zip(@outputs).filter_map { |loss, output| loss && scaled(loss, output.weight || 1) }
        terms += extra.map { |loss| scaled(loss, share) }
        [terms.reduce(:+) || invalid!("there is no loss; give one to compile"), *own]
      end

      def record(labels, predictions, weights, losses)
        predictions = Nest.flatten(predictions)
        rows = dims(predictions.first).first
        trackers.zip(losses) { |tracker, loss| tracker&.update_state(loss, sample_weight: rows) }
        @outputs.zip(labels, predictions, weights || []) do |output, y_true, y_pred, sample_weight|
          output.metrics.each { |metric| metric.update_state(y_true, y_pred) }
          output.weighted_metrics.each { |metric| metric.update_state(y_true, y_pred, sample_weight:) }
        end
      end

      # Under XLA, a class number out of range would only turn the loss into NaN.
      def check_labels(labels)
        @outputs.zip(labels) do |output, y|
          next unless output.classes && y&.element_count&.positive?

          invalid!("the labels of #{output.name} must be class numbers, not strings") if y.dtype == :string
          range = [Math.reduce_min(y), Math.reduce_max(y)].map(&:value)
          next if range.all? { |label| (0...output.classes).cover?(label) }

          invalid!("the labels run from #{range.join(" to ")}, and #{output.name} has #{output.classes} classes")
        end
      end

      private

      def trackers = [@total, *@outputs&.map(&:tracker)]

      # A second metric of one name is numbered, as in Keras.
      def free_label(label, taken)
        return label unless taken.key?(label)

        number = (1..).find { |candidate| !taken.key?("#{label}_#{candidate}") }
        "#{label}_#{number}"
      end

      def scaled(loss, factor) = factor.eql?(1) ? loss : loss * factor
      def accuracy?(metric) = %w[accuracy acc].include?(metric.to_s)

      # A weighted metric gets a prefix only where a plain one has its name.
      def labelled(output)
        taken = output.metrics.map(&:name)
        plain = [*output.tracker, *output.metrics].map { |metric| [metric.name, metric] }
        weighted = output.weighted_metrics.map do |metric|
          [taken.include?(metric.name) ? "weighted_#{metric.name}" : metric.name, metric]
        end
        plain + weighted
      end

      def output_loss(output, y_true, y_pred, sample_weight, share)
        return unless output.loss

        invalid!("there are no labels for #{output.name}") unless y_true
        loss = Math.reduce_sum(output.loss.call(y_true, y_pred, sample_weight:))
        output.loss.reduction == "sum" ? loss : scaled(loss, share)
      end

      def each_output(key, names)
        value = @given[key]
        return [nil] * names.size if value.nil? || value == []
        return value.first(1) if names.one? && value.is_a?(Array) && !key.end_with?("metrics")

        Parts.split(value, names, "#{key}:", optional: true)
      end

      def output(several, name, spec, labels, loss, weight, *metrics)
        loss = Losses.get(loss)
        lists = metrics.map do |list|
          [list].flatten.compact.map { |one| accuracy?(one) ? accuracy(one, spec, labels) : Metrics.get(one) }
        end
        classes = spec.shape&.last if loss.is_a?(Losses::SparseCategoricalCrossentropy)
        Output.new(name, loss, weight, *lists, (Metrics::Mean.new(name: "loss") if several && loss), classes)
      end

      # Which kind follows from the shapes, as in Keras.
      def accuracy(name, spec, labels)
        return Metrics::BinaryAccuracy.new(name:) if spec.shape.last == 1 || spec.shape.size == 1

        sparse = labels.num_dims < spec.shape.size || labels.shape.last == 1
        (sparse ? Metrics::SparseCategoricalAccuracy : Metrics::CategoricalAccuracy).new(name:)
      end
    end
    private_constant :Compilation
  end
end
