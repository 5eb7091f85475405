# frozen_string_literal: true

module TensorFlow
  module Pretrained
    # Runs a Keras model of one output: as a traced function, or with `optimize` on LiteRT.
    class Runner
      # Raise it with any change to what an architecture computes. It is part of the cache's key.
      REVISION = 1

      # In the place of Conversion::Contents. A Checkpoint is in memory, and so cannot change.
      Contents = Struct.new(:digest) do
        def refuse_if_changed = nil
      end

      # `samples` are batches to check the conversion on, or nil for made-up ones.
      def initialize(keras, optimize, digest, samples = nil)
        @engine = Serving::Loader.engine_class(:keras).new(with_named_output(keras))
        @signature = @engine.signatures.first
        return unless optimize

        Loading.library(File.expand_path("../conversion", __dir__))
        optimizer = Conversion::Optimizer.new((:int8 if optimize == :int8), nil, {})
        contents = Contents.new("pretrained #{REVISION} #{digest} #{@signature}")
        values = samples&.map { |batch| batch.transform_values(&:value) }
        @engine = optimizer.open_own(@engine, contents, values)
      end

      def call(inputs) = @engine.run(@signature, inputs).values.first
      def optimized? = @engine.optimized?(@signature)

      # What became of `optimize`, in words, or nil.
      def remark = @engine.remark(@signature)

      private

      # A cached conversion has the output's name, and a layer's name depends on how many of its
      # kind the process has made.
      def with_named_output(keras)
        state = Tracking::State.of(keras)
        Keras::Model.new(inputs: state.given_inputs, outputs: {"output" => state.given_outputs})
      end
    end
    private_constant :Runner
  end
end
