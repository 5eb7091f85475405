# frozen_string_literal: true

# The gem beside Python TensorFlow of the same version and settings. `rake bench` runs this with PYTHON set.

require "tensorflow"
require "tmpdir"
require_relative "harness"
require_relative "rows"

ENV.update("TF_ENABLE_ONEDNN_OPTS" => "0", "TF_CPP_MIN_LOG_LEVEL" => "3")
PYTHON = ENV.fetch("PYTHON")
ONLY = Regexp.new(ENV.fetch("ONLY", ""))
RUBY = [RbConfig.ruby, "-I#{File.expand_path("../lib", __dir__)}", "-e"].freeze

def line(*cells) = puts("| #{cells.zip([42, 9, 9, 12, 12]).map { |cell, width| cell.to_s.ljust(width) }.join(" | ")} |")

def report(title, ours, theirs, target)
  line(title, Harness.duration(ours), Harness.duration(theirs), format("%.2fx faster", theirs / ours), "#{target}x")
end

def report_limit(title, seconds, limit) = line(title, Harness.duration(seconds), "", "", "under #{limit} ms")
def ruby_side(work) = ->(count) { Harness.time(count, &work) }

def output_of(*command)
  text, status = Open3.capture2(*command)
  status.success? ? text : abort("failed: #{command}")
end

python_version = output_of(PYTHON, "-c", "import tensorflow; print(tensorflow.__version__)").strip
if python_version != Tf.library_version
  abort "Python has TensorFlow #{python_version}, and the gem #{Tf.library_version}"
end
puts "TensorFlow #{python_version}, Ruby #{RUBY_VERSION}, #{output_of(PYTHON, "--version")}", ""
line("Work", "Gem", "Peer", "Ratio", "Target")
line(*["---"] * 5)

python = Harness::Peer.new(PYTHON, File.join(__dir__, "peer.py"))
Rows::ALL.select { |row| ONLY.match?(row.key) }.each do |row|
  report(row.title, *Harness.compare(ruby_side(row.setup.call), python.side(row.key)), row.target)
end
python.close

if ONLY.match?("add")
  Dir.mktmpdir do |folder|
    output_of("cc", "-O2", "-o", "#{folder}/add", File.join(__dir__, "native_add.c"), "-ldl")
    native = Harness::Peer.new("#{folder}/add", Tf.library_path)
    ours, floor = Harness.compare(ruby_side(Rows::ALL.first.setup.call), native.side(:add))
    durations = [ours, floor].map { Harness.duration(_1) }
    line("a + b, beside a loop in C", *durations, format("%.2fx slower", ours / floor), "1.75x")
    native.close
  end
end

if ONLY.match?("start")
  starts = [[*RUBY, 'require "tensorflow"; Tf.add(1.0, 2.0).value'],
            [PYTHON, "-c", "import tensorflow as tf; tf.add(1.0, 2.0).numpy()"]]
  rounds = Array.new(5) { starts.map { |command| Harness.time(1) { output_of(*command) } } }
  report("a new process, to its first result", *Harness.medians(rounds), 4)
  timed = "clock = -> { Process.clock_gettime(Process::CLOCK_MONOTONIC) }; " \
          "t = clock.(); require 'tensorflow'; p clock.() - t"
  report_limit('require "tensorflow"', *Harness.medians(Array.new(5) { [Float(output_of(*RUBY, timed))] }), 50)
end

if ONLY.match?("inspect")
  gigabyte = Tf::Random.uniform([256, 1024, 1024])
  report_limit("inspect of a 1 GB tensor", *Harness.compare(ruby_side(-> { gigabyte.inspect })), 10)
end
