# frozen_string_literal: true

require_relative "concrete_function"
require_relative "graph"

module TensorFlow
  # Runs parts of a Graph. Each combination of fetches and feeds becomes one cached function, in which the
  # needed nodes take effect in the order they were added.
  class Session
    MAX_PLANS = 64
    private_constant :MAX_PLANS

    attr_reader :graph

    def initialize(graph)
      raise InvalidArgumentError, "a Session needs a Graph, got #{graph.class}" unless graph.is_a?(Graph)

      @graph = graph
      @plans = {}
    end

    # Fetches are tensors, variables, operations or names, alone or in Arrays and Hashes; the result has the same
    # structure, with nil for an operation. The keys of `feed:` are tensors or names.
    def run(fetches, feed: {})
      plans = @plans or raise FailedPreconditionError, "this Session is closed"
      targets = Dispatch::Structure.flatten(fetches).map { |fetch| lookup(fetch) }
      fed = feed.keys.map { |key| feedable(key) }
      Dispatch::Scope.eagerly do
        values = fed.zip(feed.values).map do |tensor, value|
          TensorSpec.from_tensor(tensor, name: tensor.name).convert(value)
        end
        plans.shift if plans.size > MAX_PLANS
        Dispatch::Structure.pack(fetches, (plans[[targets, fed]] ||= plan(targets, fed)).invoke(values))
      end
    end

    def close = @plans = nil

    def inspect = "#<#{self.class} #{@graph.inspect}>"

    private

    def lookup(item)
      case item
      when String, Symbol then @graph[item]
      when SymbolicTensor, Operation
        own?(item) ? item : raise(InvalidArgumentError, "#{item.inspect} is not in this graph")
      when Tensor, Variable, nil then item
      else raise InvalidArgumentError, "expected a tensor, a variable, an operation or a name, got #{item.class}"
      end
    end

    def own?(item) = item.is_a?(Operation) ? @graph.builder.find(item.name).equal?(item) : @graph.builder.sees?(item)

    def feedable(key)
      found = lookup(key)
      return found if found.is_a?(SymbolicTensor)

      raise InvalidArgumentError, "only a tensor of the graph can be fed, not #{key.inspect}"
    end

    # Variables are read last, so they show what the other fetches did to them.
    def plan(targets, fed)
      trace = Tracing::Trace.new(fed) do |values|
        replay = Tracing::Replay.new(fed.zip(values)) { |owner| owner.equal?(@graph.builder) }
        replay.run(targets.compact)
        targets.map { |target| replay.resolve(target) unless target.is_a?(Operation) }
      end
      ConcreteFunction.new(trace)
    end
  end
end
