# frozen_string_literal: true

require_relative "engine"
require_relative "graph_functions"
require_relative "session_plan"

module TensorFlow
  module Serving
    # Runs a serialised graph's signatures: as GraphFunctions if the graph allows, and else in a
    # session. A session's threads do not survive a fork, so each process starts its own.
    class FlatGraphEngine < Engine
      # For each signature, `tensor_names` has those that it feeds and those that it fetches.
      def initialize(graph_def, tensor_names)
        super()
        @signatures = tensor_names.keys
        @lock = Concurrency::Lock.new
        @functions = GraphFunctions.cut(graph_def, tensor_names) do |readers, names|
          read_variables(graph_def + readers, names)
        end
        keep_session(graph_def, tensor_names) unless @functions
      end

      def run(signature, given)
        tensors = signature.convert(given)
        outputs = @functions&.run(signature, tensors) || plan(signature).run(session, tensors)
        signature.label(outputs)
      rescue NotFoundError => e
        raise explain_missing_op(e), cause: nil
      end

      def close
        @lock.synchronize do
          @session&.close
          @graph_def = @functions = nil
        end
      end

      private

      # For subclasses: the size of the variables, which Ruby's garbage collector is told.
      def weight_bytes = 0

      # For subclasses: gives a new session's variables and tables their values.
      def prepare(_session) = nil

      # A session that is closed again at once gives them their values. One that nothing has
      # assigned fails only the signatures that use it, which is left to a session.
      def read_variables(graph_def, names)
        session = start_session(graph_def)
        begin
          session.run(Native::Plan.new([], names, []), [])
        rescue FailedPreconditionError, NotFoundError
          nil
        end
      ensure
        session&.close
      end

      def keep_session(graph_def, tensor_names)
        @graph_def = graph_def
        plans = SessionPlan.all(graph_def, tensor_names.values)
        @plans = @signatures.zip(plans).to_h
        @session = start_session(graph_def)
      end

      # A graph that needed no session has neither functions nor plans once it is closed.
      def plan(signature) = @plans ? @plans[signature] : raise_closed

      def session
        raise_closed unless @session
        return @session unless @session.inherited?

        @lock.synchronize do
          # Another thread may have started one meanwhile.
          @session = start_session(@graph_def) if @session.inherited?
          @session
        end
      end

      def start_session(graph_def)
        session = Native::Session.new(graph_def, Dispatch::Runtime.threads, weight_bytes)
        prepare(session)
        prepared = true
        session
      rescue NotFoundError => e
        raise explain_missing_op(e), cause: nil
      ensure
        session&.close unless prepared
      end

      def explain_missing_op(error)
        op = error.message[/Op type not registered '(.*?)'/, 1]
        op ? error.exception(Formats::ModelFile.missing_op(op)) : error
      end
    end
  end
end
