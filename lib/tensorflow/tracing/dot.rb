# frozen_string_literal: true

module TensorFlow
  module Tracing
    # Draws a graph's nodes in Graphviz's DOT language.
    module Dot
      SHAPES = {Placeholder: "invhouse", VarHandleOp: "cylinder", Const: "plaintext"}.freeze

      class << self
        def render(builder)
          lines = builder.operations.flat_map { |operation| [node(operation, builder), *edges(operation, builder)] }
          "digraph tensorflow {\n#{lines.map { |line| "  #{line};\n" }.join}}\n"
        end

        private

        def node(operation, builder)
          variable = builder.find(operation.name)
          lines = variable.is_a?(Variable) ? [variable.name, "Variable"] : [operation.name, operation.type]
          "#{quote(operation.name)} [label=#{quote(*lines)}, shape=#{SHAPES.fetch(operation.type, "box")}]"
        end

        def edges(operation, builder)
          edge = ->(source, style) { "#{quote(source.name)} -> #{quote(operation.name)} [#{style}]" }
          inputs = operation.inputs.map { |input| builder.local(input) }
          inputs.map { |input| edge.call(input.node, "label=#{quote("#{input.dtype}#{input.shape}")}") } +
            (operation.hints.after || []).map { |earlier| edge.call(earlier, "style=dashed") }
        end

        # Graphviz reads backslash escapes and HTML entities inside quotes, so neither may get through.
        def quote(*lines)
          escapes = {"\\" => "\\\\", '"' => '\\"', "&" => "&amp;"}
          texts = lines.map { |line| line.to_s.encode(Encoding::UTF_8, invalid: :replace, undef: :replace) }
          %("#{texts.map { |text| text.gsub(/[\\"&]/, escapes).gsub(/[[:cntrl:]]/, " ") }.join('\n')}")
        end
      end
    end
  end
end
