# frozen_string_literal: true

module TensorFlow
  module Dispatch
    # Refuses the calls on which a kernel would abort or hang the process, or silently do harm. The
    # files in guards/ fill the table. The extension asks for the `coverage` of each kind of op
    # once, so a call without a guard pays nothing.
    module Guards
      # TensorFlow's shared_name for "a new resource on each call, freed with its last reference".
      ANONYMOUS = "cd2c89b7-88b7-44c8-ad83-06c2a9158347"

      # The ops that may loop or wait forever. Being ready to stop one costs its call a thread.
      MAY_NEVER_END = Regexp.union(
        /\A((Stateless)?While|For|LoopCond)\z/,
        /\A(Queue(En|De)queue\w*|ReaderRead\w*|MutexLock)\z/,
        /\A(\w*IteratorGetNext\w*|ReduceDataset|\w*DatasetTo(SingleElement|TFRecord))\z/,
        /\A(Recv|RemoteCall|\w+Collective\w*|Collective\w+)\z/
      )

      # They load at the first op, so that `require` stays quick.
      TABLE_FILES = %w[guard_context guards/ranks guards/values guards/windows guards/variables
                       guards/control].map { |file| File.join(__dir__, file) }.freeze

      Guard = Struct.new(:ops, :dtypes, :check) do
        def applies_to?(inputs) = dtypes.nil? || dtypes.include?(inputs.first.dtype)
      end

      @table = []
      @by_op = {}

      class << self
        # Whether each call of this op needs a check, or else the dtypes of the first input that do.
        def coverage(type)
          TABLE_FILES.each { |file| Loading.library(file) }
          guards = @by_op[type] = @table.select { |guard| guard.ops.match?(type) }
          return false if guards.empty?

          guards.all?(&:dtypes) ? guards.flat_map(&:dtypes) : true
        end

        # Returns the hints that the call should run with.
        def check(call, hints) = GuardContext.new(call, hints).apply(@by_op.fetch(call.type))

        private

        # `ops` is a pattern for whole names. The block gets the op's inputs, and GuardContext has
        # the methods that it may call. With `dtypes:`, it runs only if the first input has one.
        def guard(ops, dtypes: nil, &block) = @table << Guard.new(/\A(?:#{ops})\z/, dtypes, block)

        # The name and rank of each input, in order. nil allows any rank.
        def ranks(ops, **wanted)
          guard(ops) do |*inputs|
            wanted.zip(inputs) { |(name, rank), input| demand_rank(input, rank, name) if rank }
          end
        end

        def refuse(ops, reason) = guard(ops) { raise UnimplementedError, reason }

        # Defines methods for the guards to call.
        def helpers(&) = GuardContext.class_eval(&)
      end
    end
  end
end
