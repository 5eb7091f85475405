# frozen_string_literal: true

# The gem's side of the rows. Answers each "row count" on standard input with seconds per call, and "peak 0" with
# the megabytes that the process has ever held beyond the loaded library. SIZE scales the rows.

require "tensorflow"
require_relative "harness"
require_relative "rows"

def peak_megabytes
  File.exist?("/proc/self/status") ? File.read("/proc/self/status")[/VmHWM:\s+(\d+)/, 1].to_f / 1024 : 0
end

Tf.exp(0.0)
baseline = peak_megabytes
prepared = Hash.new { |all, key| all[key] = Rows.all.fetch(key).setup.call(Integer(ENV.fetch("SIZE", 1))) }
Harness.serve { |key, count| key == "peak" ? peak_megabytes - baseline : Harness.time(count, &prepared[key]) }
