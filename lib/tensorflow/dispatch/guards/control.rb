# frozen_string_literal: true

module TensorFlow
  module Dispatch
    # Ops that loop, wait, call functions or end the process.
    module Guards
      refuse(/Abort/, "it would end the process")
      refuse(/(Ordered)?Map(Peek|Unstage|UnstageNoKey)|Unstage|StagePeek/, "its wait cannot be interrupted; use a queue")
      refuse(/XlaLaunch(V2)?|XlaReplicaId/, "only TensorFlow's compiler may use it; see Tf.function(jit_compile: true)")

      guard(/(Ordered)?MapStage|Stage/) do
        bounded = (attr(:capacity) + attr(:memory_limit)).positive?
        raise UnimplementedError, "its wait for room cannot be interrupted" if bounded
      end

      guard(/(Stateless)?While|For|Queue(En|De)queue\w*V2|ReaderRead\w*V2|MutexLock|Recv|IteratorGetNext\w*|
             \w+Collective\w*|Collective\w+|ReduceDataset|DatasetTo(SingleElement|TFRecord)|RemoteCall/x) do
        hint(endless: true)
      end

      # The optimiser would run it while folding constants, beyond cancelling and one stack frame deeper each round.
      guard(/StatelessWhile/) { raise UnimplementedError, "use While in a graph or a function" if Scope.current.builder }

      guard(/AssignVariableOp|\w*Iterator\w*|Queue\w+V2/) do |*inputs|
        next unless inputs.any? { |input| input.dtype == :resource && Native.stranded?(input) }

        raise FailedPreconditionError,
              "#{@call.type}: this iterator or resource was made before a fork; make it again here"
      end

      guard(/(Stateless)?(If|Case)|(Stateful)?PartitionedCall/) do
        functions = @call[:branches] || [@call[:then_branch], @call[:else_branch], @call[:f]].compact
        wanted = [@call[:Tin], @call[:Tout]]
        next if functions.all?(wanted)

        invalid!("#{@call[:f] ? "f" : "each branch"} must take #{wanted.first} and give #{wanted.last}")
      end

      guard(/(Stateless)?If/) do |cond|
        usable = %i[bool string float double int32 int64 int16 int8 uint8].include?(cond.dtype)
        invalid!("cond cannot be #{cond.dtype}") unless usable
      end

      guard(/ExperimentalParseExampleDataset/) { raise UnimplementedError, "use ParseExampleDatasetV2" }
    end
  end
end
