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

      class << self
        # The one of the `present` full names that `name` means, or nil.
        def find(name, present)
          job, task, kind, index = LONG.match(name.b)&.captures
          return unless job || task || kind

          default_job = task ? "worker" : "localhost"
          meanings = [full_name(job || default_job, task, (kind || "CPU").upcase, index)]
          # "worker:1" has the form of "CPU:1", and means a job and its task.
          meanings << full_name(kind, index, "CPU", 0) unless job || task
          (meanings & present).first
        end

        private

        def full_name(job, task, kind, index)
          "/job:#{job}/replica:0/task:#{task.to_i}/device:#{kind}:#{index.to_i}"
        end
      end
    end
  end
end
