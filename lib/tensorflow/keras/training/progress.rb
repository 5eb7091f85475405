# frozen_string_literal: true

module TensorFlow
  module Keras
    # A bar with a time estimate on a terminal, and one line for each pass anywhere else.
    class Progress
      BAR_WIDTH = 20
      REDRAW_SECONDS = 0.1

      # `verbose` is 0 for silence, 1 for the bar, 2 for lines, or :auto.
      def initialize(verbose, total, io = $stdout, unit: "step")
        @io = io
        @total = total
        @unit = unit
        @silent = [0, false, nil].include?(verbose)
        @live = !@silent && verbose != 2 && io.tty?
      end

      def start(title = nil)
        @title = title
        @done = 0
        @started = @drawn = now
      end

      # The block gives the figures, and runs only when they are drawn.
      def advance(done = @done + 1)
        @done = done
        return unless @live && now - @drawn > REDRAW_SECONDS

        @drawn = now
        remaining = "#{duration((now - @started) / @done * (@total - @done))} left" if @total && @done.positive?
        @io.print "\r#{line(bar, remaining, block_given? ? yield : {})[0, columns - 1]}\e[K"
      end

      def finish(logs = {})
        return if @silent

        @total = @done
        @io.puts "#{"\r\e[K" if @live}#{line((bar if @live), duration(now - @started), logs)}"
        @io.flush
      end

      private

      def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)
      def bar = @total&.positive? && "[#{("=" * (BAR_WIDTH * @done / @total)).ljust(BAR_WIDTH)}]"

      def columns
        Loading.library("io/console")
        (@io.winsize.last.nonzero? if @io.respond_to?(:winsize)) || 120
      end

      def duration(seconds)
        seconds < 100 ? format("%.1fs", seconds) : format("%<m>d:%<s>02d", m: seconds / 60, s: seconds % 60)
      end

      def line(bar, time, logs)
        figures = logs.map { |name, value| "#{name}: #{[value].flatten.map { figure(_1) }.join(" ")}" }
        [@title, "#{[@done, *@total].join("/")} #{@unit}s#{" #{bar}" if bar}", time, *figures].compact.join(" - ")
      end

      def figure(value) = format(value.nonzero? && value.abs < 1e-3 ? "%.4e" : "%.4f", value)
    end
    private_constant :Progress
  end
end
