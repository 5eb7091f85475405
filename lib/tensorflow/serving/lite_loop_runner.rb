# frozen_string_literal: true

module TensorFlow
  module Serving
    # Stands in for the Native::LiteRunner of a model with a loop, and takes a new one whenever the
    # inputs change their shapes.
    #
    # In LiteRT 2.1.6, the first run of nested loops after an input has grown gives wrong values
    # about once in a thousand, depending on the state of the heap. With a new runner it was
    # never wrong, in 23,000 tries.
    class LiteLoopRunner
      def initialize(model, threads)
        @model = model
        @threads = threads
        @runner = Native::LiteRunner.new(model, threads)
        # Of each signature that the runner has served.
        @shapes = {}
      end

      def resize(index, shapes) = runner_for(index, shapes).resize(index, shapes)
      def run(index, tensors) = runner_for(index, tensors.map(&:shape)).run(index, tensors)
      def spent? = @runner.spent?
      def close = @runner.close

      private

      def runner_for(index, shapes)
        replace_runner unless @shapes.fetch(index, shapes) == shapes
        @shapes[index] ||= shapes.map(&:dup)
        @runner
      end

      def replace_runner
        old = @runner
        @runner = Native::LiteRunner.new(@model, @threads)
        @shapes.clear
        old.close
      end
    end
  end
end
