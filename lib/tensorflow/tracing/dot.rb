# frozen_string_literal: true

module TensorFlow
  module Tracing
    # Draws a graph's nodes in Graphviz's DOT language.
    module Dot
      SHAPES = {Placeholder: "invhouse", VarHandleOp: "cylinder", Const: "plaintext"}.freeze
      # Graphviz reads backslash escapes and HTML entities inside quotes.
      ESCAPES = {"\\" => "\\\\", '"' => '\\"', "&" => "&amp;"}.freeze

      class << self
        def render(builder)
          lines = builder.operations.flat_map do |operation|
            [node(operation, builder), *edges(operation, builder)]
          end
          "digraph tensorflow {\n#{lines.map { |line| "  #{line};\n" }.join}}\n"
        end

        private

        def node(operation, builder)
          found = builder.find(operation.name)
          label = quote(found.name, found.is_a?(Variable) ? "Variable" : operation.type)
          "#{quote(operation.name)} [label=#{label}, shape=#{SHAPES.fetch(operation.type, "box")}]"
        end

        def edges(operation, builder)
          data = operation.inputs.map do |given|
            input = builder.local(given)
            edge(input.node, operation, "label=#{quote("#{input.dtype}#{input.shape}")}")
          end
          waits = operation.hints.after || []
          data + waits.map { |earlier| edge(earlier, operation, "style=dashed") }
        end

        def edge(from, to, style) = "#{quote(from.name)} -> #{quote(to.name)} [#{style}]"

        def quote(*lines) = %("#{lines.map { |line| escape(line.to_s) }.join('\n')}")

        def escape(text)
          text = text.encode(Encoding::UTF_8, invalid: :replace, undef: :replace)
          text.gsub(/[\\"&]/, ESCAPES).gsub(/[[:cntrl:]]/, " ")
        end
      end
    end
  end
end
