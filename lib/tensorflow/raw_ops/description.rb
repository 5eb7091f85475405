# frozen_string_literal: true

module TensorFlow
  module RawOps
    # What an op takes and gives, as `RawOps.describe` returns it.
    class Description
      # `dtype` is a Symbol, or the name of the attr that decides it.
      Argument = Struct.new(:name, :dtype, :list, :length_attr)
      Attr = Struct.new(:name, :type, :required, :default, :allowed)

      attr_reader :name, :inputs, :outputs, :attrs

      def initialize(name)
        @name = name
        inputs, outputs, attrs, @stateful = Native.describe_op(name)
        @inputs, @outputs = [inputs, outputs].map { |arguments| arguments.map { |fields| Argument.new(*fields) } }
        @attrs = attrs.map { |fields| Attr.new(*fields) }
      end

      def stateful? = @stateful

      def to_s
        sections = {"inputs" => inputs.map { argument_line(_1) }, "attrs" => attrs.map { attr_line(_1) },
                    "outputs" => outputs.map { argument_line(_1) }}.reject { |_, lines| lines.empty? }
        heading = "Tf::RawOps.#{Dispatch::OpCatalog.method_name(name)} (#{name}#{", stateful" if stateful?})"
        [heading, *sections.flat_map { |title, lines| ["  #{title}", *lines.map { "    #{_1}" }] }].join("\n")
      end
      alias inspect to_s

      private

      def argument_line(argument) = "#{argument.name}: #{"Array of " if argument.list}#{argument.dtype}"

      def attr_line(attr)
        inferred = inputs.any? { |input| [input.dtype, input.length_attr].include?(attr.name.name) }
        source = attr.required ? "required" : "default #{attr.default.inspect}"
        choices = "one of #{attr.allowed.map(&:inspect).join(", ")}" if attr.allowed.any?
        "#{attr.name}: #{[attr.type, inferred ? "from the inputs" : source, *choices].join("; ")}"
      end
    end
  end
end
