# frozen_string_literal: true

module TensorFlow
  module Dispatch
    # Completes the short names that people type.
    module DeviceName
      LONG = %r{
        \A(?:/?job:(?<job>\w+))?
        (?:/?replica:0)?
        (?:/?task:(?<task>\d+))?
        (?:/?(?:device:)?(?<kind>[a-z]\w*)(?::(?<index>\d+))?)?
        /?\z
      }ix

      def self.find(name, present)
        job, task, kind, index = LONG.match(name.b)&.captures
        return unless job || task || kind

        full = ->(*parts) { format("/job:%s/replica:0/task:%d/device:%s:%d", *parts) } # rubocop:disable Style/FormatStringToken
        meanings = [full.call(job || (task ? "worker" : "localhost"), task.to_i, (kind || "CPU").upcase, index.to_i)]
        meanings << full.call(kind, index.to_i, "CPU", 0) unless job || task
        (meanings & present).first
      end
    end
  end
end
