# frozen_string_literal: true

module TensorFlow
  module RawOps
    # What an op takes and gives, as `RawOps.describe` returns it.
    class Description
      # An input or an output.
      #
      # `dtype` is a Symbol, or a String that names the attr that decides it. `list` is true for an
      # Array of tensors, and `length_attr` names the attr that holds its length, if one does.
      Argument = Struct.new(:name, :dtype, :list, :length_attr)

      # A setting of the op, which is given by keyword.
      #
      # `type` is TensorFlow's word for it, such as `"int"` or `"list(type)"`. `required` is true if
      # it has no `default`. `allowed` lists its choices, and is empty if any value will do.
      Attr = Struct.new(:name, :type, :required, :default, :allowed)

      # TensorFlow's own name for the op, such as `:MatMul`.
      attr_reader :name

      # An Argument for each input, in order.
      attr_reader :inputs

      # An Argument for each output, in order.
      attr_reader :outputs

      # An Attr for each of the op's settings, with those that follow from the inputs.
      attr_reader :attrs

      # `name` is TensorFlow's own name for the op. `RawOps.describe` takes the Ruby name too.
      def initialize(name)
        @name = name
        inputs, outputs, attrs, @stateful = Native.describe_op(name)
        @inputs = inputs.map { |fields| Argument.new(*fields) }
        @outputs = outputs.map { |fields| Argument.new(*fields) }
        @attrs = attrs.map { |fields| Attr.new(*fields) }
      end

      # Whether the op has an effect, or may give another result for the same inputs.
      #
      # @example
      #   Tf::RawOps.describe(:random_uniform).stateful? # => true
      def stateful? = @stateful

      # The whole description, with a line for each input, attr and output.
      def to_s
        [heading,
         *section("inputs", inputs.map { |input| argument_line(input) }),
         *section("attrs", attrs.map { |attr| attr_line(attr) }),
         *section("outputs", outputs.map { |output| argument_line(output) })].join("\n")
      end
      alias inspect to_s

      private

      def heading
        "Tf::RawOps.#{Dispatch::OpCatalog.method_name(name)} (#{name}#{", stateful" if stateful?})"
      end

      def section(title, lines)
        lines.empty? ? [] : ["  #{title}", *lines.map { |line| "    #{line}" }]
      end

      def argument_line(argument)
        "#{argument.name}: #{"Array of " if argument.list}#{argument.dtype}"
      end

      def attr_line(attr)
        facts = [attr.type, source_of(attr)]
        facts << "one of #{attr.allowed.map(&:inspect).join(", ")}" if attr.allowed.any?
        "#{attr.name}: #{facts.join("; ")}"
      end

      def source_of(attr)
        inferred = inputs.any? { |input| [input.dtype, input.length_attr].include?(attr.name.to_s) }
        return "from the inputs" if inferred

        attr.required ? "required" : "default #{attr.default.inspect}"
      end
    end
  end
end
