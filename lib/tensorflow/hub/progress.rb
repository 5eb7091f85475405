# frozen_string_literal: true

require_relative "settings"

module TensorFlow
  module Hub
    # Tells of a large download on stderr: a line that counts up on a terminal, and otherwise one
    # line at the start.
    class Progress
      MIN_BYTES = 10_000_000

      def initialize(title)
        @title = title
        @wanted = Settings.progress?
        @terminal = $stderr.respond_to?(:tty?) && $stderr.tty?
        @percent = nil
      end

      def show(done, size)
        return unless @wanted && size && size >= MIN_BYTES

        percent = @terminal ? done * 100 / size : 0
        return if percent == @percent

        say("Fetching #{@title} (#{size / 1_000_000} MB)\n") unless @percent
        # The count has its own short line, since a line that wraps cannot be redrawn.
        say("\r  #{percent}%") if @terminal
        @percent = percent
      end

      def finish
        say("\n") if @terminal && @percent
      end

      private

      def say(text)
        $stderr.write(text)
      rescue ::IOError, SystemCallError
        @wanted = false # A closed stderr is no reason to stop the download.
      end
    end
  end
end
