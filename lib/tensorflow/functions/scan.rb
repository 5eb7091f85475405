# frozen_string_literal: true

require_relative "row_loop"

module TensorFlow
  module Functions
    # `Tf.scan`: a RowLoop that carries each result on to the next row.
    class Scan
      include Dispatch::Support

      def initialize(step)
        @step = step
      end

      def run(rows, initializer, reverse)
        return reversed(run(reversed(rows), initializer, false)) if reverse
        return from_first_row(rows) if initializer.nil?

        from(Dispatch::Tuples.tensors(initializer), rows)
      end

      private

      def reversed(rows) = each_tensor(rows) { |x| Tf.reverse(x, [0]) }

      def each_tensor(rows)
        Dispatch::Structure.map(rows) { |x| yield ranked(x, 1.., "elems") }
      end

      def from_first_row(rows)
        first = each_tensor(rows) do |x|
          invalid!("scan needs an initializer when elems is empty") if x.shape&.first&.zero?
          x[0]
        end
        later = from(first, each_tensor(rows) { |x| x[1..] })
        pairs = Dispatch::Structure.flatten(first).zip(Dispatch::Structure.flatten(later))
        joined = pairs.map { |head, tail| Tf.concat([Tf.expand_dims(head, 0), tail], 0) }
        Dispatch::Structure.pack(first, joined)
      end

      def from(first, rows)
        specs = Dispatch::Structure.map(first) { |x| TensorSpec.new(x.shape, x.dtype) }
        RowLoop.new(rows).run(first, specs) do |before, row|
          after = like(first, @step.call(before, row))
          [after, after]
        end
      end

      def like(first, result)
        values = Dispatch::Structure.flatten_like(first, result)
        invalid!("fn must give the structure of its first argument") unless values

        tensors = values.zip(Dispatch::Structure.flatten(first)).map do |value, model|
          spec = TensorSpec.new(model.shape, model.dtype, name: "the result of fn")
          Dispatch::Shapes.enforce(spec.shape, spec.convert(value))
        end
        Dispatch::Structure.pack(first, tensors)
      end
    end
  end
end
