# frozen_string_literal: true

module TensorFlow
  module Dispatch
    # Refuses the calls on which a kernel would abort or hang the process, or silently do harm. The dispatcher asks
    # `cover?` once for each op, so an op without a guard pays nothing.
    module Guards
      # The shared_name that makes a new resource on each call, freed with its last reference.
      ANONYMOUS = "cd2c89b7-88b7-44c8-ad83-06c2a9158347"

      # What `self` is inside a guard.
      class Context
        include Support

        def initialize(call, hints)
          @call = call
          @hints = hints
        end

        def apply(guards)
          guards.each { |guard| instance_exec(*@call.inputs, &guard) }
          @hints
        rescue InvalidArgumentError, UnimplementedError => e
          raise e.exception("#{@call.type}: #{e.message}"), cause: nil
        end

        private

        def attr(name) = @call[name]
        def hint(**changes) = @hints = Operation.hints(**@hints.to_h, **changes)

        # Raises now if the condition is known. Otherwise the op waits for an Assert.
        def demand(condition, message)
          condition = all(condition) if condition.is_a?(Tensor)
          holds = known(condition)
          return holds || invalid!(message) unless holds.nil?

          hint(after: [*@hints.after, Scope.current.perform(bind_op(:Assert, condition, ["#{@call.type}: #{message}"]))])
        end

        def rank(x) = x.num_dims || op(:Rank, x)
        def all(flags) = op(:All, flags, flags.shape ? [*0...flags.shape.size] : op(:Range, 0, rank(flags), 1))

        def demand_rank(x, wanted, name)
          x.shape ? ranked(x, wanted, name) : demand(rank(x).eq(wanted), "#{name} must have rank #{wanted}")
        end
      end

      @table = []
      @by_op = {}

      class << self
        def cover?(type) = (@by_op[type] = @table.filter_map { |ops, guard| guard if ops.match?(type) }).any?

        # Returns the hints that the call should run with.
        def check(call, hints) = Context.new(call, hints).apply(@by_op.fetch(call.type))

        private

        # The block gets the op's inputs. `ops` is a pattern for whole names.
        def guard(ops, &block) = @table << [/\A(?:#{ops})\z/, block]

        # The rank of each input, in order.
        def ranks(ops, **wanted)
          guard(ops) { |*inputs| wanted.zip(inputs) { |(name, rank), x| demand_rank(x, rank, name) if rank } }
        end

        def refuse(ops, reason) = guard(ops) { raise UnimplementedError, reason }
        def helpers(&) = Context.class_eval(&)
      end

      %w[ranks values variables control].each { |file| require_relative "guards/#{file}" }
    end
  end
end
