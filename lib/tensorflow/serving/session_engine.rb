# frozen_string_literal: true

require_relative "engine"

module TensorFlow
  module Serving
    # Runs a serialised graph's signatures in a session. A session's threads do not survive a fork,
    # so each process starts its own.
    class SessionEngine < Engine
      # For each signature, `tensor_names` has those that it feeds and those that it fetches.
      def initialize(graph_def, tensor_names)
        super()
        @graph_def = graph_def
        @signatures = tensor_names.keys
        plans = Native::Plan.for_signatures(graph_def, tensor_names.values)
        @plans = @signatures.zip(plans).to_h
        @lock = Concurrency::Lock.new
        @session = start_session
      end

      def run(signature, given)
        tensors = signature.convert(given)
        signature.label(session.run(@plans.fetch(signature), tensors))
      rescue NotFoundError => e
        raise explain_missing_op(e), cause: nil
      end

      def close
        @lock.synchronize do
          @session.close
          @graph_def = nil
        end
      end

      private

      # For subclasses: the size of the variables, which Ruby's garbage collector is told.
      def weight_bytes = 0

      # For subclasses: gives a new session's variables and tables their values.
      def prepare(_session) = nil

      def session
        return @session unless @session.inherited?

        @lock.synchronize do
          # Another thread may have started one meanwhile.
          @session = start_session if @session.inherited?
          @session
        end
      end

      def start_session
        session = Native::Session.new(@graph_def, Dispatch::Runtime.threads, weight_bytes)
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
