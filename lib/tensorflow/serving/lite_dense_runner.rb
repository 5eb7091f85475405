# frozen_string_literal: true

module TensorFlow
  module Serving
    # Stands in for the Native::LiteRunner of a model whose large dense layers run on the
    # extension's own kernels and threads.
    #
    # On a short input, the ops between two such layers are done before LiteRT's threads are awake,
    # and those then spin on the cores that the next layer needs. So short inputs get a second
    # runner, in which LiteRT has no threads. The two give the same bits.
    class LiteDenseRunner
      # From one dense layer to the next, on average. An input in between keeps its runner, since
      # the two runners take different times for it.
      SHORT_SECONDS = 0.000_075
      LONG_SECONDS = 0.000_150

      # A plain runner for any other model. A second one would repeat the first one's random draws.
      def self.where_it_helps(model, threads)
        runner = Native::LiteRunner.new(model, threads)
        helps = threads > 1 && runner.seconds_between_products && !model.draws_at_random?
        helps ? new(model, threads, runner) : runner
      end

      def initialize(model, threads, runner)
        @model = model
        @threads = threads
        @runner = runner
        # For each signature, the most elements that its inputs may have and count as short.
        @short_up_to = Hash.new(0)
      end

      def run(index, tensors)
        size = tensors.sum(&:element_count)
        runner = size <= @short_up_to[index] ? short_runner : @runner
        outputs = runner.run(index, tensors)
        learn(index, size, runner.seconds_between_products)
        outputs
      end

      def resize(index, shapes) = @runner.resize(index, shapes)
      def spent? = runners.any?(&:spent?)
      def close = runners.each(&:close)

      private

      def runners = [@runner, @short_runner].compact
      def short_runner = @short_runner ||= Native::LiteRunner.for_short_inputs(@model, @threads)

      def learn(index, size, seconds)
        limit = @short_up_to[index]
        @short_up_to[index] = [limit, size].max if seconds < SHORT_SECONDS
        @short_up_to[index] = [limit, size - 1].min if seconds > LONG_SECONDS
      end
    end
  end
end
