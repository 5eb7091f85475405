# frozen_string_literal: true

require_relative "../dispatch/tuples"
require_relative "tensor_list"

module TensorFlow
  module Functions
    # A pass over the rows of some tensors that gives a row of results for each: what `Tf.map_fn`
    # and `Tf.scan` share. It is a Ruby loop, or one While node in a trace or a graph.
    class RowLoop
      include Dispatch::Support

      # What the block carried on from the last row.
      attr_reader :carried

      # `rows` is a structure of tensors with one length. The loops that make room for their results
      # beforehand also need `like`, an Array with a tensor of the shape of each result.
      def initialize(rows, like = nil)
        @like = like
        @structure = rows
        @tensors = Dispatch::Structure.flatten(rows).map { |x| ranked(x, 1.., "elems") }
        invalid!("elems holds no tensor") if @tensors.empty?

        lengths = @tensors.filter_map { |x| x.shape&.first }.uniq
        invalid!("the tensors in elems have different lengths: #{lengths}") if lengths.size > 1
        @length = lengths.first
      end

      # The block gets the tensors that it carried on, and a row. It returns those to carry on, and
      # its result. `specs` has the structure of that result, with a TensorSpec for each tensor.
      def run(carried, specs, &step)
        @specs = specs
        @step = step
        @carried = carried
        stacked = Dispatch::Scope.current.builder ? in_graph : in_ruby
        Dispatch::Structure.pack(specs, stacked)
      end

      private

      def flat_specs = Dispatch::Structure.flatten(@specs)

      def in_ruby
        return flat_specs.map { |spec| no_rows(spec) } if @length.zero?

        results = @tensors.map { |x| Tf.unstack(x) }.transpose.map do |row|
          @carried, result = advance(@carried, row)
          result
        end
        results.transpose.map { |column| Tf.stack(column) }
      end

      def no_rows(spec) = Tf.zeros([0, *spec.shape&.map(&:to_i)], dtype: spec.dtype)

      # Rows are taken from the end of a list, whose gradient costs the same for any length.
      def in_graph
        count = checked_count
        waiting = @tensors.map { |x| TensorList.from_rows(Tf.reverse(x, [0])) }
        done = flat_specs.map { |spec| TensorList.empty(spec.dtype, capacity: count) }
        state = [waiting, done, @carried]
        _, done, @carried =
          Tf.while_loop(->(*) { true }, method(:round), state, maximum_iterations: count)
        done.zip(@traced_results).map do |list, result|
          TensorList.stack(list, result.dtype, @length, result.shape)
        end
      end

      def checked_count
        first, *others = @tensors.map { |x| x.shape&.first || Tf.shape(x)[0] }
        others.each do |other|
          check(Tf.equal(first, other), "the tensors in elems have different lengths")
        end
        @length || first
      end

      def round(waiting, done, carried)
        popped = waiting.zip(@tensors).map do |list, x|
          TensorList.pop(list, x.dtype, x.shape&.drop(1))
        end
        rest, row = popped.transpose
        carried, @traced_results = advance(carried, row)
        [rest, done.zip(@traced_results).map { |pair| TensorList.push(*pair) }, carried]
      end

      def advance(carried, row)
        carried, result = @step.call(carried, Dispatch::Structure.pack(@structure, row))
        [carried, checked_result(result)]
      end

      def checked_result(result)
        values = Dispatch::Structure.flatten_like(@specs, result)
        unless values
          invalid!("fn gave #{brief(result)}, which has another structure than expected; " \
                   "declare it with fn_output_signature:")
        end
        values.zip(flat_specs).map { |value, spec| checked_value(value, spec) }
      end

      def checked_value(value, spec)
        if tensor?(value) && value.dtype != spec.dtype
          invalid!("fn gave #{value.dtype} where #{spec.dtype} is expected; " \
                   "declare it with fn_output_signature:")
        end
        Dispatch::Shapes.enforce(spec.shape, spec.convert(value))
      end
    end
  end
end
