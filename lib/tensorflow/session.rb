# frozen_string_literal: true

require_relative "concrete_function"
require_relative "graph"

module TensorFlow
  # Runs parts of a Graph. Each combination of fetches and feeds becomes one cached function, in
  # which the needed nodes take effect in the order they were added.
  class Session
    MAX_FUNCTIONS = 64
    private_constant :MAX_FUNCTIONS

    # The Graph that it runs.
    attr_reader :graph

    # A session holds no values of its own: the graph's variables are shared with everything else.
    def initialize(graph)
      unless graph.is_a?(Graph)
        raise InvalidArgumentError, "a Session needs a Graph, got #{graph.class}"
      end

      @graph = graph
      @functions = {}
    end

    # Computes the fetches: tensors, variables, operations or names, alone or in a structure. The
    # result has the same structure, with nil for an operation. The keys of `feed:` are tensors or
    # names.
    #
    # @example
    #   graph = Tf::Graph.new
    #   x = graph.as_default { Tf.placeholder(:int32) }
    #   both = graph.as_default { {twice: x * 2, square: x * x} }
    #   Tf::Session.new(graph).run(both, feed: {x => 3}) # => {twice: 6, square: 9}
    def run(fetches, feed: {})
      functions = @functions or raise FailedPreconditionError, "this Session is closed"
      targets = Dispatch::Structure.flatten(fetches).map { |fetch| lookup(fetch) }
      fed = feed.keys.map { |key| feedable(key) }

      Dispatch::Scope.eagerly do
        values = fed.zip(feed.values).map { |tensor, value| convert(tensor, value) }
        functions.shift if functions.size > MAX_FUNCTIONS
        function = functions[[targets, fed]] ||= trace(targets, fed)
        Dispatch::Structure.pack(fetches, function.invoke(values))
      end
    end

    # Frees its functions. A later `run` raises.
    def close
      @functions = nil
    end

    # Its graph.
    def inspect = "#<#{self.class} #{@graph.inspect}>"

    private

    def lookup(item)
      case item
      when String, Symbol then @graph[item]
      when Operation then own(item, @graph.builder.find(item.name).equal?(item))
      when SymbolicTensor then own(item, @graph.builder.sees?(item))
      when Tensor, Variable, nil then item
      else
        raise InvalidArgumentError,
              "expected a tensor, a variable, an operation or a name, got #{item.class}"
      end
    end

    def own(item, in_graph)
      raise InvalidArgumentError, "#{item.inspect} is not in this graph" unless in_graph

      item
    end

    def feedable(key)
      found = lookup(key)
      return found if found.is_a?(SymbolicTensor)

      raise InvalidArgumentError, "only a tensor of the graph can be fed, not #{key.inspect}"
    end

    def convert(tensor, value) = TensorSpec.from_tensor(tensor, name: tensor.name).convert(value)

    # Variables are read last, so they show what the other fetches did to them.
    def trace(targets, fed)
      body = Tracing::Trace.new(fed) do |values|
        replay = Tracing::Replay.new(fed.zip(values)) { |builder| builder.equal?(@graph.builder) }
        replay.run(targets.compact)
        targets.map { |target| replay.resolve(target) unless target.is_a?(Operation) }
      end
      ConcreteFunction.new(body)
    end
  end
end
