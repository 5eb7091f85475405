# frozen_string_literal: true

require_relative "opaque_run"

module TensorFlow
  module Serving
    # What runs one model format behind Model#predict.
    #
    # To add a format, subclass this, list the subclass in Loader::ENGINES, and teach
    # Formats::ModelFile to recognise its files. `open` gets the real path and those OPTIONS that
    # the user gave. It gives an engine with `@signatures` set, or raises if the file is of no use.
    class Engine
      # The keywords of `Tf.load_model` that apply to this format.
      OPTIONS = [].freeze

      def self.open(...) = new(...)

      # A Model::Signature for each way to call the model.
      attr_reader :signatures

      # Checks the user's inputs with `signature.convert`, computes, and names the outputs with
      # `signature.label`. Any number of threads may call it at once, also in a forked child.
      def run(_signature, _given) = raise(NotImplementedError, "#{self.class} must define run")

      # As `run`, where a tape or a trace may be looking on.
      def run_in_scope(signature, given)
        return run(signature, given) unless tracing_obstacle

        OpaqueRun.call(signature.convert(given), tracing_obstacle) { run(signature, given) }
      end

      # Frees the model, but lets the runs that are under way finish.
      def close = raise(NotImplementedError, "#{self.class} must define close")

      # What has the variables: a Formats::RestoredModel, or a Keras model.
      def restored
        raise UnimplementedError, "only a TensorFlow 2 SavedModel or a Keras model shows its " \
                                  "variables and can be called; use predict"
      end

      # What Model#call calls.
      def callable = restored

      # A Model::SavedFunction for each name.
      def functions = Model::Outputs.by_name([])

      # Whether the signature runs on LiteRT.
      def optimized?(_signature) = false

      # What Model#inspect adds to the signature, or nil.
      def remark(_signature) = nil

      # Whether this process would have to read the model's files again, and they have changed.
      def needs_reload? = false

      private

      # For subclasses: why tapes and traces cannot see the model's ops, in words, or nil.
      def tracing_obstacle = nil

      def raise_closed = raise(FailedPreconditionError, "this model is closed")
    end
  end
end
