# frozen_string_literal: true

module TensorFlow
  module Dispatch
    # Ops that loop, wait, call functions or end the process.
    module Guards
      CONDITION_DTYPES = %i[bool string float double int32 int64 int16 int8 uint8].freeze

      refuse(/Abort/, "it would end the process")
      refuse(/(Ordered)?Map(Peek|Unstage|UnstageNoKey)|Unstage|StagePeek/,
             "its wait cannot be interrupted; use a queue")
      refuse(/XlaLaunch(V2)?|XlaReplicaId/,
             "only TensorFlow's compiler may use it; see Tf.function(jit_compile: true)")
      refuse(/ExperimentalParseExampleDataset/, "use ParseExampleDatasetV2")

      guard(/(Ordered)?MapStage|Stage/) do
        bounded = (attr_of(:capacity) + attr_of(:memory_limit)).positive?
        raise UnimplementedError, "its wait for room cannot be interrupted" if bounded
      end

      guard(MAY_NEVER_END) { may_never_end! }

      # TensorFlow would run it while folding constants, where it cannot be cancelled and goes one
      # stack frame deeper each round.
      guard(/StatelessWhile/) do
        raise UnimplementedError, "use While in a graph or a function" if Scope.current.builder
      end

      guard(/AssignVariableOp|\w*Iterator\w*|Queue\w+V2/) do |*inputs|
        next unless inputs.any? { |input| input.dtype == :resource && Native.lost_in_fork?(input) }

        raise FailedPreconditionError,
              "#{@call.type}: this iterator or resource was made before a fork; make it again here"
      end

      # A function attr reads as the dtypes that the function takes and gives.
      guard(/(Stateless)?(If|Case)|(Stateful)?PartitionedCall/) do
        names = %i[then_branch else_branch f]
        functions = attr_of(:branches) || names.filter_map { |name| attr_of(name) }
        next if functions.all?([attr_of(:Tin), attr_of(:Tout)])

        what = attr_of(:f) ? "f" : "each branch"
        invalid!("#{what} must take #{attr_of(:Tin)} and give #{attr_of(:Tout)}")
      end

      guard(/(Stateless)?If/) do |cond|
        invalid!("cond cannot be #{cond.dtype}") unless CONDITION_DTYPES.include?(cond.dtype)
      end
    end
  end
end
