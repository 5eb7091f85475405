# frozen_string_literal: true

module TensorFlow
  module Keras
    # The table that `Model#summary` prints.
    class Summary
      def initialize(model)
        @model = model
        @layers = model.layers
      end

      def to_s
        rows = [["Layer (type)", "Output shape", "Params"], *@layers.map { |layer| row(layer) }]
        widths = rows.transpose.map { |column| column.map(&:size).max }
        head, *body = rows.map do |name, shape, count|
          [name.ljust(widths[0]), shape.ljust(widths[1]), count.rjust(widths[2])].join("   ")
        end
        rule = "-" * head.size
        ["Model: #{@model.name.inspect}", head, rule, *body, rule, *totals].join("\n")
      end

      private

      def row(layer)
        type = layer.class.name.to_s.split("::").last
        ["#{layer.name} (#{type})", shape_of(layer), grouped(layer.count_params)]
      end

      def shape_of(layer)
        Dispatch::Structure.flatten(layer.output).map { |output| output.shape.inspect }.join(", ")
      rescue FailedPreconditionError
        "?"
      end

      def totals
        kinds = {
          "Total" => @model.weights,
          "Trainable" => @model.trainable_weights,
          "Non-trainable" => @model.non_trainable_weights
        }
        kinds.map { |kind, weights| "#{kind} params: #{grouped(weights.sum(&:element_count))}" }
      end

      def grouped(number) = number.to_s.gsub(/\B(?=(\d{3})+\z)/, ",")
    end
    private_constant :Summary
  end
end
