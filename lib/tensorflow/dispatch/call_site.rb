# frozen_string_literal: true

module TensorFlow
  module Dispatch
    # Warns about a call that is allowed but is seldom what was meant: once for each line that makes
    # it.
    module CallSite
      OWN_FOLDER = File.join(File.expand_path("..", __dir__), "").freeze

      @warned = {}

      # The nearest frame of the user's code.
      def self.outside_gem = caller_locations.find { !_1.path.start_with?(OWN_FOLDER) }

      # `location` is the caller's frame. The gem's own calls are not the user's to mend, so they
      # stay silent.
      def self.warn_once(location, message)
        return if location.nil? || location.absolute_path&.start_with?(OWN_FOLDER)

        warning = "#{location.path}:#{location.lineno}: warning: #{message}"
        return if @warned.key?(warning)

        @warned[warning] = true
        warn(warning)
      end
    end
  end
end
