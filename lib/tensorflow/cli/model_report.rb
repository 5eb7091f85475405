# frozen_string_literal: true

module TensorFlow
  module CLI
    # What `tensorflow-ruby inspect` prints: a table for each signature, Ruby that calls it, and
    # what each function takes.
    class ModelReport
      HEADINGS = ["", "name", "dtype", "shape"].freeze

      def initialize(model, path, options)
        @signatures = model.signatures.values
        @functions = model.functions.values
        @path = path
        @options = options
      end

      def to_s
        tables = @signatures.map { |signature| table(signature) }
        code = [load_call, *@signatures.map { |signature| predict_call(signature) }]
        [*tables, *@functions.map { |function| traces(function) }, code.join("\n")].join("\n\n")
      end

      private

      def table(signature)
        inputs = signature.inputs.values.map { |spec| row("input", spec) }
        outputs = signature.outputs.values.map { |spec| row("output", spec) }
        lines = aligned([HEADINGS, *inputs, *outputs])
        ["Signature #{signature.name.inspect}", *lines].join("\n")
      end

      def traces(function)
        "Function #{function.name.inspect}\n#{function.to_s.gsub(/^/, "  ")}"
      end

      def row(side, spec)
        escaped_name = spec.name.inspect[1..-2]
        dtype = spec.is_a?(TensorSpec) ? spec.dtype.name : "#{spec.kind} #{spec.dtype}"
        [side, escaped_name, dtype, spec.shape&.inspect || "any"]
      end

      def aligned(rows)
        widths = rows.transpose.map { |column| column.map(&:size).max }
        rows.map do |row|
          cells = row.zip(widths).map { |cell, width| cell.ljust(width) }
          "  #{cells.join("  ")}".rstrip
        end
      end

      def load_call
        keywords = @options.map { |name, value| "#{name}: #{value}" }
        "model = Tf.load_model(#{[@path.inspect, *keywords].join(", ")})"
      end

      def predict_call(signature)
        inputs = signature.inputs.map { |name, spec| "#{name.inspect} => #{zeros_call(spec)}" }
        "model.predict({#{inputs.join(", ")}}, signature: #{signature.name.inspect})"
      end

      # 1 stands in for whatever is unknown.
      def zeros_call(spec)
        shape = spec.shape ? spec.shape.map { |size| size || 1 } : [1] * least_rank(spec)
        "Tf.zeros(#{shape}, dtype: #{spec.dtype.inspect})"
      end

      def least_rank(spec) = spec.respond_to?(:ragged_rank) ? spec.ragged_rank + 1 : 1
    end
  end
end
