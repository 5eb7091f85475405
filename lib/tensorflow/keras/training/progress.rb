# frozen_string_literal: true

module TensorFlow
  module Keras
    module Training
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
          text = line(bar, time_left, block_given? ? yield : {})
          @io.print "\r#{text[0, columns - 1]}\e[K"
        end

        def finish(logs = {})
          return if @silent

          @total = @done
          @io.puts "#{"\r\e[K" if @live}#{line((bar if @live), duration(now - @started), logs)}"
          @io.flush
        end

        private

        def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

        def bar
          return unless @total&.positive?

          filled = BAR_WIDTH * @done / @total
          "[#{("=" * filled).ljust(BAR_WIDTH)}]"
        end

        def columns
          Loading.library("io/console")
          (@io.winsize.last.nonzero? if @io.respond_to?(:winsize)) || 120
        end

        def time_left
          return unless @total && @done.positive?

          seconds_each = (now - @started) / @done
          "#{duration(seconds_each * (@total - @done))} left"
        end

        def duration(seconds)
          return format("%.1fs", seconds) if seconds < 100

          format("%<m>d:%<s>02d", m: seconds / 60, s: seconds % 60)
        end

        def line(bar, time, logs)
          count = "#{[@done, *@total].join("/")} #{@unit}s"
          count += " #{bar}" if bar
          figures = logs.map do |name, values|
            "#{name}: #{[values].flatten.map { |value| figure(value) }.join(" ")}"
          end
          [@title, count, time, *figures].compact.join(" - ")
        end

        def figure(value) = format(value.nonzero? && value.abs < 1e-3 ? "%.4e" : "%.4f", value)
      end
    end
  end
end
