# frozen_string_literal: true

module TensorFlow
  module Serving
    # Runs a serialised graph's signatures in a session. A session's threads do not survive a fork, so each process
    # starts its own.
    class SessionEngine
      attr_reader :signatures

      # `plans` has the tensors that each signature feeds and fetches.
      def initialize(graph_def, plans)
        @graph_def = graph_def
        @signatures = plans.keys
        @plans = @signatures.zip(Native::Plan.for_signatures(graph_def, plans.values)).to_h
        @lock = Concurrency::Lock.new
        @session = start
      end

      def run(signature, given)
        tensors = signature.convert(given)
        signature.label(session.run(@plans.fetch(signature), tensors))
      rescue NotFoundError => e
        raise explained(e), cause: nil
      end

      def close
        @lock.synchronize do
          @session.close
          @graph_def = nil
        end
      end

      private

      def weight_bytes = 0
      def prepare(_session) = nil

      def session
        @lock.synchronize { @session = start if @session.inherited? } if @session.inherited?
        @session
      end

      def start
        session = Native::Session.new(@graph_def, Dispatch::Runtime.threads, weight_bytes)
        prepare(session)
        started = session
      rescue NotFoundError => e
        raise explained(e), cause: nil
      ensure
        session&.close unless started
      end

      def explained(error)
        op = error.message[/Op type not registered '(.*?)'/, 1] or return error
        error.exception("the model needs the op #{op}, which TensorFlow #{Tf.library_version} does not have; " \
                        "load its library first with Tf.load_op_library")
      end
    end
  end
end
