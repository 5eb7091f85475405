# frozen_string_literal: true

module TensorFlow
  module Formats
    class Inlining
      # A While node as `Tf.while_loop`.
      #
      # Python passes all that a loop uses as loop variables. Those that the body hands on unchanged
      # are captured here instead, which the gradient of a variable needs.
      class WhileLoop
        include Dispatch::Support

        # Stands in for a tape that may be outside this trace, so that a loop which cannot run again
        # keeps what its gradient needs.
        module PossibleTape
          def self.tracks?(_tensor) = true
          def self.record(_operation) = nil
          def self.ledger = nil
          def self.use_variable(_variable, _handle) = nil
        end

        def initialize(inlining, node)
          @inlining = inlining
          @node = node
          @test_name, @step_name = node[:functions].values_at(:cond, :body)
        end

        def add(inputs)
          @inputs = inputs
          step = @inlining.callee(@step_name)
          @changing = inputs.each_index.reject { |index| hands_on?(step, index) }
          @shapes = @node[:attrs].fetch(:output_shapes, []).values_at(*@changing)
          all_values(Dispatch::Scope.current.tapes.empty? ? add_unwatched : add_loop(limit))
        end

        private

        def hands_on?(step, index)
          number = step.body[:outputs][index] || @inlining.damaged!("a loop lacks results")
          while (node, = step.origin(number))
            return false if node[:op] != :Identity || node[:gradient_type]

            number = node[:inputs].first
          end
          number == index
        end

        # With a limit, every loop would keep its rounds.
        def add_unwatched = Dispatch::Scope.with(tapes: [PossibleTape]) { add_loop(nil) }

        def add_loop(limit)
          first = Inlining.tensors(@inputs.values_at(*@changing))
          Tf.while_loop(method(:proceed), method(:advance), first,
                        shape_invariants: @shapes, maximum_iterations: limit)
        end

        # Python's loops begin with a counter and its limit, which is negative if there is none.
        def limit
          counter, = @inlining.origin(@node[:inputs].first.first)
          return unless counter && counter[:name].match?(/loop_counter(_\d+)?\z/)

          rounds = known(@inputs[1])
          rounds if rounds.is_a?(Integer) && rounds.between?(0, INTEGER_RANGES[:int32].end)
        end

        def proceed(*state)
          verdict, = @inlining.callee(@test_name).run(all_values(state))
          verdict.dtype == :bool ? verdict : op(:ToBool, verdict)
        end

        def advance(*state)
          results = @inlining.callee(@step_name).run(all_values(state)).values_at(*@changing)
          Inlining.tensors(results).zip(@shapes).map do |result, shape|
            Dispatch::Shapes.enforce(shape, result)
          end
        end

        def all_values(state)
          changed = @changing.zip(state).to_h
          @inputs.each_with_index.map { |input, index| changed.fetch(index, input) }
        end
      end
    end
  end
end
