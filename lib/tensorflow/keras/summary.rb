# frozen_string_literal: true

module TensorFlow
  module Keras
    # The table that `Model#summary` prints.
    class Summary
      def initialize(model, layers)
        @model = model
        @layers = layers
      end

      def to_s
        rows = [["Layer (type)", "Output shape", "Params"], *@layers.map { |layer| row(layer) }]
        widths = rows.transpose.map { |column| column.map(&:size).max }
        head, *body = rows.map do |name, shape, count|
          [name.ljust(widths[0]), shape.ljust(widths[1]), count.rjust(widths[2])].join("   ")
        end
        ["Model: #{@model.name.inspect}", head, "-" * head.size, *body, "-" * head.size, *totals].join("\n")
      end

      private

      def row(layer)
        ["#{layer.name} (#{layer.class.name.to_s[/\w+\z/]})", shape_of(layer), grouped(layer.count_params)]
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
