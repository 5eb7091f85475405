# frozen_string_literal: true

require_relative "../parts"
require_relative "compiled_output"

module TensorFlow
  module Keras
    module Training
      # What `compile` was given. It is resolved, that is matched to the model's outputs, once those
      # are known.
      class Compilation
        include Dispatch::Support

        # Only in version 1's Marshal data. EarlierDump turns each into a CompiledOutput.
        Output = Struct.new(:name, :loss, :weight, :metrics, :weighted_metrics, :tracker, :classes)

        attr_reader :optimizer, :given
        # A CompiledOutput for each, once it is resolved.
        attr_reader :outputs

        def initialize(optimizer, **given)
          @optimizer = optimizer && Optimizers.get(optimizer)
          @given = given
          @total = Metrics::Mean.new(name: "loss")
          # Names are looked up now, so that a mistake raises here.
          Dispatch::Structure.map(given[:loss]) { |loss| Losses.get(loss) }
          metrics_from(Dispatch::Structure.flatten(given.values_at(:metrics, :weighted_metrics)))
        end

        def resolved? = !@outputs.nil?
        def names = @outputs.map(&:name)

        # Each output has a name and a spec, for inputs of `input_specs`. Nothing here depends on
        # labels, so a call that is refused for its labels changes nothing.
        def resolve(names, specs, input_specs)
          losses = losses_for(names)
          others = %i[loss_weights metrics weighted_metrics].map { |key| per_output(key, names) }
          rows = [names, specs, losses, *others].transpose
          outputs = rows.map { |row| compile_output(*row, tracked: names.size > 1) }
          return if resolved? # Another thread was quicker, and its steps count into its metrics.

          @sample_shapes = sample_shapes(input_specs)
          @outputs = outputs
        end

        # For a model that has got another output.
        def unresolve = @outputs = nil

        def known_maths?
          @outputs.to_a.filter_map(&:loss).all? { |loss| Declaration.known_maths?(loss) }
        end

        def known_metrics? = metrics.each_value.all? { |metric| Declaration.known_maths?(metric) }

        # Every metric, by the name under which it is logged.
        def metrics
          all = {"loss" => @total}
          outputs = @outputs || []
          outputs.each do |output|
            prefix = outputs.one? ? "" : "#{output.name}_"
            output.labelled_metrics.each do |label, metric|
              all[free_label("#{prefix}#{label}", all)] = metric
            end
          end
          all
        end

        # "min" or "max" for a logged figure, or nil if its metric does not say which is better.
        def best_mode(label)
          metric = metrics[label]
          return unless metric
          return "min" if trackers.include?(metric)

          Declaration.of(metric.class).best_mode&.call(metric)
        end

        # The total, and then each output's own loss. `share` is the part of a batch that these rows
        # are.
        def losses(labels, predictions, weights, extra, share = 1)
          refuse_masks(predictions) if CallContext.current&.distributed?
          rows = @outputs.zip(labels, Dispatch::Structure.flatten(predictions), weights || [])
          own = rows.map { |output, *batch| output_loss(output.loss, *batch, share) }
          terms = own.zip(@outputs).filter_map do |loss, output|
            scaled(loss, output.weight || 1) if loss
          end
          terms += extra.map { |loss| scaled(loss, share) }
          invalid!("there is no loss; give one to compile") if terms.empty?

          [terms.reduce(:+), *own]
        end

        # Counts one batch into the metrics.
        def record(labels, predictions, weights, losses)
          track(losses, predictions)
          update_metrics(labels, predictions, weights)
        end

        # Counts what `losses` gave into the mean losses. One that is nil is left out.
        def track(losses, predictions)
          rows = dims(Dispatch::Structure.flatten(predictions).first).first
          trackers.zip(losses) do |tracker, loss|
            tracker.update_state(loss, sample_weight: rows) if tracker && loss
          end
        end

        def update_metrics(labels, predictions, weights)
          predictions = Dispatch::Structure.flatten(predictions)
          @outputs.zip(labels, predictions, weights || []) do |output, *batch|
            output.update_metrics(*batch)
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
        def sample_shapes(inputs) = Dispatch::Structure.flatten(inputs).map { |x| x.shape.drop(1) }
        def scaled(loss, factor) = factor.eql?(1) ? loss : loss * factor
        def metrics_from(list) = [list].flatten.compact.map { |metric| Metrics.for_compile(metric) }

        # A second metric of one name is numbered, as in Keras.
        def free_label(label, taken)
          return label unless taken.key?(label)

          number = (1..).find { |candidate| !taken.key?("#{label}_#{candidate}") }
          "#{label}_#{number}"
        end

        # A worker cannot tell how many steps the whole batch has left.
        def refuse_masks(predictions)
          return unless Masks.any_on?(predictions)

          raise UnimplementedError,
                "distributed training of an output with a mask is not implemented"
        end

        def output_loss(loss, y_true, y_pred, sample_weight, share)
          return unless loss

          value = Math.reduce_sum(loss.call(y_true, y_pred, sample_weight:))
          loss.reduction == "sum" ? value : scaled(value, share)
        end

        # A single loss serves every output.
        def losses_for(names)
          given = @given[:loss]
          shared = names.size > 1 && !given.respond_to?(:each)
          losses = shared ? [given] * names.size : per_output(:loss, names)
          invalid!("compile needs a loss") if losses.none? && given

          losses
        end

        def per_output(key, names)
          value = @given[key]
          return [nil] * names.size if value.nil? || value == []

          listed = names.one? && value.is_a?(Array) && !key.end_with?("metrics")
          return only_entry(key, value) if listed

          Parts.split(value, names, "#{key}:", optional: true)
        end

        def only_entry(key, list)
          return list if list.size == 1

          invalid!("#{key}: has #{list.size} entries, and the model has one output; " \
                   "for a sum of losses, give one lambda that adds them")
        end

        def compile_output(name, spec, loss, weight, metrics, weighted_metrics, tracked:)
          loss = Losses.get(loss)
          tracker = Metrics::Mean.new(name: "loss") if tracked && loss
          lists = [metrics_from(metrics), metrics_from(weighted_metrics)]
          CompiledOutput.new(name, loss, weight, *lists, tracker, LabelCheck.new(name, loss, spec))
        end
      end
    end
  end
end
