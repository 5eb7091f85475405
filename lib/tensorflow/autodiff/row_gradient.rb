# frozen_string_literal: true

require_relative "variable_rows"

module TensorFlow
  module Autodiff
    # A second form of a traced gradient that is zero outside the rows which were gathered.
    #
    # The gradient itself stays a dense tensor, and carries this. If an optimizer uses only this
    # form, TensorFlow prunes the dense one and never computes it.
    class RowGradient
      include Dispatch::Support

      # With fewer elements, a dense update is as quick.
      MIN_ELEMENTS = 2**16
      # These would round away the small parts of a sum that is subtracted bit by bit.
      COARSE_DTYPES = %i[half bfloat16].freeze

      # The indices of one gather, its result, and the gradient of that result.
      Lookup = Struct.new(:ids, :result, :gradient)

      class << self
        # Tells the dense gradient of a gather along axis 0 what it is made of, and returns it.
        def note(dense, *lookup)
          return dense unless dense.is_a?(SymbolicTensor)

          dense.row_gradient = new([Lookup.new(*lookup)])
          dense
        end

        # As `note`, for a sum of gradients. One part without rows makes the sum dense.
        def note_sum(sum, parts)
          return sum unless parts.all? { |part| of(part) }

          sum.row_gradient = new(parts.flat_map { |part| of(part).lookups })
          sum
        end

        # Says of a Graph's gradient that no user holds it, so no Session will be fed another value.
        def never_fed!(gradient) = of(gradient)&.never_fed!

        # A [gradient, variable] pair as one for the touched rows alone, with VariableRows in place
        # of the variable. The pair stays as it is where that is not possible or does not pay.
        #
        # A `linear:` update only subtracts a multiple of the gradient, so an id may come twice.
        # That spares summing by id, which takes as long as the rest of a small step.
        def narrow(gradient, variable, linear:)
          rows = of(gradient)
          return [gradient, variable] unless rows && large_match?(gradient, variable)

          summed = !linear || COARSE_DTYPES.include?(variable.dtype)
          possible?(gradient, summed) ? rows.pair_for(variable, summed:) : [gradient, variable]
        end

        private

        def of(gradient) = (gradient.row_gradient if gradient.is_a?(SymbolicTensor))

        def large_match?(gradient, variable)
          alike = gradient.shape == variable.shape && gradient.dtype == variable.dtype
          alike && variable.element_count >= MIN_ELEMENTS
        end

        # XLA wants fixed shapes, and the number of distinct ids varies.
        def possible?(gradient, summed)
          builder = Dispatch::Scope.current.builder
          return false if builder.nil? || (summed && builder.for_xla?)

          of(gradient).never_fed? || !gradient.builder.for_session?
        end
      end

      attr_reader :lookups

      def initialize(lookups)
        @lookups = lookups
        @never_fed = false
      end

      def never_fed! = @never_fed = true
      def never_fed? = @never_fed

      # A gradient for each id, and those rows of the variable. With `summed:`, no id comes twice.
      def pair_for(variable, summed:)
        row_count, *row_shape = variable.shape
        ids = joined([]) { |lookup| cast_to(lookup.ids, :int64) }
        gradients = joined(row_shape, &:gradient)
        ids, gradients = sum_by_id(ids, gradients) if summed
        check_range(ids, row_count)
        [gradients, VariableRows.new(variable, ids)]
      end

      private

      def sum_by_id(ids, gradients)
        distinct, places = op(:Unique, ids)
        [distinct, op(:UnsortedSegmentSum, gradients, places, op(:Size, distinct))]
      end

      # What the block gives for each lookup, as one list of items of this shape.
      def joined(item_shape)
        parts = @lookups.map { |lookup| Tf.reshape(yield(lookup), [-1, *item_shape]) }
        parts.size == 1 ? parts.first : Tf.concat(parts, 0)
      end

      # A scatter would stop halfway at a bad id, and a gather whose result is unused checks none.
      # Waiting for the gathers also lets them release the table, which a scatter would else copy.
      def check_range(ids, row_count)
        scope = Dispatch::Scope.current
        results = @lookups.map(&:result).grep(SymbolicTensor)
        gathers = results.select { |result| result.builder.equal?(scope.builder) }.map(&:node)
        inside = op(:All, (ids >= 0) & (ids < row_count), [0])
        assertion = bind_op(:Assert, inside, ["an index of gather is not in [0, #{row_count})"])
        scope.perform(assertion, Operation.hints(after: gathers))
      end
    end
  end
end
