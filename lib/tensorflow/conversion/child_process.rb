# frozen_string_literal: true

require "rbconfig"
require_relative "job"
require_relative "scratch"

module TensorFlow
  module Conversion
    # Runs a Job in a new Ruby process. The converter aborts on some models, cannot be interrupted,
    # and keeps the memory that it took.
    class ChildProcess
      SECONDS = 600
      LOG_LINES = 5
      # The files of its scratch folder.
      JOB = "job"
      RESULT = "result"
      LOG = "log"
      LIB = File.expand_path("../..", __dir__)
      PROGRAM = <<~RUBY
        require "\#{ARGV.first}/tensorflow"
        TensorFlow.const_get(:Loading).load(:models)
        require "\#{ARGV.first}/tensorflow/conversion"
        TensorFlow.const_get(:Conversion)::ChildProcess.new(ARGV.last).serve
      RUBY

      # Gives the job's result, or raises its error.
      def self.run(job) = Scratch.folder { |scratch| new(scratch).run(job) }

      def initialize(scratch) = @scratch = scratch

      def run(job)
        File.binwrite(path(JOB), Marshal.dump([job, Tf.ffi_lib]))
        status = ::IO.pipe { |lifeline, _held_open| supervise(lifeline) }
        raise InternalError, "the converter crashed (#{status}): #{log}" unless finished?

        result = read(RESULT)
        result.is_a?(String) ? result : raise(*result)
      end

      # The child's side.
      def serve
        # Its input ends when the parent does, however that happens.
        Thread.new { $stdin.read && exit!(false) }
        job, Tf.ffi_lib = read(JOB)
        File.binwrite(path("draft"), Marshal.dump(result_of(job)))
        File.rename(path("draft"), path(RESULT))
        exit!(true)
      end

      private

      def path(name) = File.join(@scratch, name)
      def read(name) = Marshal.load(File.binread(path(name))) # rubocop:disable Security/MarshalLoad
      def finished? = File.exist?(path(RESULT))
      def log = Files::Paths.text(File.binread(path(LOG))).scrub.lines.first(LOG_LINES).join.strip

      def result_of(job)
        Tf.library_version # The paths of the libraries may be relative.
        Serving::LiteSource.load_library if job.check
        Dir.chdir(@scratch) { job.run }
      rescue Error => e
        [e.class, e.message]
      end

      def supervise(lifeline)
        waiter = nil
        Thread.handle_interrupt(Object => :never) { waiter = Process.detach(start(lifeline)) }
        return waiter.value if waiter.join(SECONDS)

        raise DeadlineExceededError, "the converter did not finish in #{SECONDS} seconds"
      ensure
        Thread.handle_interrupt(Object => :never) { stop(waiter) } if waiter&.alive?
      end

      # It needs none of the app's gems, so Bundler is left out.
      def start(lifeline)
        environment = {"RUBYOPT" => nil, "RUBYLIB" => $LOAD_PATH.join(File::PATH_SEPARATOR),
                       "CUDA_VISIBLE_DEVICES" => "-1"}
        Process.spawn(environment, RbConfig.ruby, "--disable-gems", "-e", PROGRAM, LIB, @scratch,
                      in: lifeline, %i[out err] => path(LOG))
      end

      def stop(waiter)
        Process.kill(:KILL, waiter.pid)
        waiter.join
      rescue Errno::ESRCH
        nil
      end
    end
  end
end
