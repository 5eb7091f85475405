# frozen_string_literal: true

module TensorFlow
  module CLI
    # What `tensorflow-ruby inspect` prints: a table for each signature, and Ruby that calls it.
    class ModelReport
      def initialize(model, path, options)
        @model = model
        @load = "model = Tf.load_model(#{[path.inspect, *options.map { |name, value| "#{name}: #{value}" }].join(", ")})"
      end

      def to_s
        signatures = @model.signatures.values
        [*signatures.map { |signature| table(signature) }, [@load, *signatures.map { call(_1) }].join("\n")].join("\n\n")
      end

      private

      def table(signature)
        rows = {"input" => signature.inputs, "output" => signature.outputs}.flat_map do |side, specs|
          specs.map { |name, spec| [side, name.inspect[1..-2], spec.dtype.name, spec.shape&.inspect || "any"] }
        end
        rows.unshift(["", "name", "dtype", "shape"])
        widths = rows.transpose.map { |column| column.map(&:size).max }
        lines = rows.map { |row| "  #{row.zip(widths).map { |cell, width| cell.ljust(width) }.join("  ")}".rstrip }
        ["Signature #{signature.name.inspect}", *lines].join("\n")
      end

      def call(signature)
        inputs = signature.inputs.map do |name, spec|
          "#{name.inspect} => Tf.zeros(#{(spec.shape || [nil]).map { _1 || 1 }}, dtype: #{spec.dtype.inspect})"
        end
        "model.predict({#{inputs.join(", ")}}, signature: #{signature.name.inspect})"
      end
    end
  end
end
