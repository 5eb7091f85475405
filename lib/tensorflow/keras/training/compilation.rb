# frozen_string_literal: true

require_relative "../parts"
require_relative "label_check"

module TensorFlow
  module Keras
    # What `compile` was given, matched to the model's outputs once those are known.
    class Compilation
      include Dispatch::Support

      Output = Struct.new(:name, :loss, :weight, :metrics, :weighted_metrics, :tracker, :label_check)

      attr_reader :optimizer, :given

      def initialize(optimizer, **given)
        @optimizer = optimizer && Optimizers.get(optimizer)
        @given = given
        @total = Metrics::Mean.new(name: "loss")
        # Names are looked up now, so that a mistake raises here.
        Dispatch::Structure.map(given[:loss]) { |loss| Losses.get(loss) }
        Dispatch::Structure.map(given.values_at(:metrics, :weighted_metrics)) do |metric|
          Metrics.get(metric) unless metric.nil? || accuracy?(metric)
        end
      end

      def resolved? = !@outputs.nil?
      def names = @outputs.map(&:name)

      # Each output is a name and a spec, for inputs of these specs. Nothing here depends on labels, so a call that is
      # refused for its labels leaves no trace.
      def resolve(names, specs, input_specs)
        shared = names.size > 1 && !@given[:loss].respond_to?(:each)
        losses = shared ? [@given[:loss]] * names.size : each_output(:loss, names)
        invalid!("compile needs a loss") if losses.none? && @given[:loss]
        others = %i[loss_weights metrics weighted_metrics].map { |key| each_output(key, names) }
        outputs = [names, specs, losses, *others].transpose.map { |column| output(names.size > 1, *column) }
        # Another thread may have been quicker, and its steps count into its metrics.
        return if resolved?

        @sample_shapes = sample_shapes(input_specs)
        @outputs = outputs
      end

      # For a model that has got another output.
      def unresolve = @outputs = nil

      def built_in_losses? = @outputs.all? { |output| output.loss.nil? || output.label_check.built_in? }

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
        columns = @outputs.zip(labels, Dispatch::Structure.flatten(predictions), weights || [])
        own = columns.map { |output, *batch| output_loss(output, *batch, share) }
        terms = own.zip(@outputs).filter_map { |loss, output| loss && scaled(loss, output.weight || 1) }
        terms += extra.map { |loss| scaled(loss, share) }
        [terms.reduce(:+) || invalid!("there is no loss; give one to compile"), *own]
      end

      def record(labels, predictions, weights, losses)
        predictions = Dispatch::Structure.flatten(predictions)
        rows = dims(predictions.first).first
        trackers.zip(losses) { |tracker, loss| tracker&.update_state(loss, sample_weight: rows) }
        @outputs.zip(labels, predictions, weights || []) do |output, y_true, y_pred, sample_weight|
          output.metrics.each { |metric| metric.update_state(y_true, y_pred) }
          output.weighted_metrics.each { |metric| metric.update_state(y_true, y_pred, sample_weight:) }
        end
      end

      def check_labels(inputs, labels, weights)
        # Other inputs may give outputs of other shapes.
        shapes_known = sample_shapes(inputs) == @sample_shapes
        @outputs.zip(labels, weights || []) do |output, y_true, sample_weight|
          next unless output.loss

          invalid!("there are no labels for #{output.name}") unless y_true
          output.label_check.check_values(y_true, sample_weight)
          output.label_check.check_shape(y_true) if shapes_known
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

      def sample_shapes(inputs) = Dispatch::Structure.flatten(inputs).map { |x| x.shape.drop(1) }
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

        loss = Math.reduce_sum(output.loss.call(y_true, y_pred, sample_weight:))
        output.loss.reduction == "sum" ? loss : scaled(loss, share)
      end

      def each_output(key, names)
        value = @given[key]
        return [nil] * names.size if value.nil? || value == []
        return value.first(1) if names.one? && value.is_a?(Array) && !key.end_with?("metrics")

        Parts.split(value, names, "#{key}:", optional: true)
      end

      def output(several, name, spec, loss, weight, *metrics)
        loss = Losses.get(loss)
        lists = metrics.map { |list| [list].flatten.compact.map { |one| metric(one) } }
        tracker = Metrics::Mean.new(name: "loss") if several && loss
        Output.new(name, loss, weight, *lists, tracker, LabelCheck.new(name, loss, spec))
      end

      def metric(given) = accuracy?(given) ? Metrics.const_get(:AccuracyByShape).new(name: given) : Metrics.get(given)
    end
    private_constant :Compilation
  end
end
