# frozen_string_literal: true

module TensorFlow
  module Serving
    # How a session runs one signature. TensorFlow refuses to fetch a tensor that is also fed, as
    # where a ragged output has the rows of an input. Such an output is taken from the inputs.
    class SessionPlan
      # One for each pair of the names that a signature feeds and those that it fetches.
      def self.all(graph_def, tensor_names)
        to_compute = tensor_names.map { |feeds, fetches| [feeds, fetches - feeds] }
        plans = Native::Plan.for_signatures(graph_def, to_compute)
        plans.zip(tensor_names).map { |plan, names| new(plan, *names) }
      end

      def initialize(plan, feeds, fetches)
        @plan = plan
        @input_places = fetches.map { |name| feeds.index(name) } if fetches.intersect?(feeds)
      end

      def run(session, inputs)
        return session.run(@plan, inputs) unless @input_places

        computed = @input_places.all? ? [] : session.run(@plan, inputs)
        @input_places.map { |place| place ? inputs[place] : computed.shift }
      end
    end
  end
end
