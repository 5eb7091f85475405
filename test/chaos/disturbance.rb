# frozen_string_literal: true

module Chaos
  # Runs jobs side by side, and interrupts each in a way and at a moment that the seed picks.
  class Disturbance
    Stop = Class.new(StandardError)

    # What the jobs raised, other than what was thrown at them, and how many of them were cut short.
    attr_reader :errors, :interruptions

    def initialize(random)
      @random = random
      @errors = []
      @interruptions = 0
    end

    # Three threads and the main one each get a job, and so may a trap handler. Several may get the same.
    def race(jobs, within:)
      favourite = jobs.sample(random: @random)
      pick = -> { @random.rand < 0.4 ? favourite : jobs.sample(random: @random) }
      delay = -> { 0.0001 + (within * (@random.rand**3)) }
      threads = Array.new(3) do
        Thread.new(%i[alone timeout kill raise].sample(random: @random), pick.call, delay.call) do |way, job, seconds|
          send(:"with_#{way}", job, seconds)
        end
      end
      with_trap(pick.call, (pick.call if @random.rand < 0.5), delay.call)
      threads.each(&:join)
    end

    private

    def attempt
      ended = false
      yield
      ended = true
    rescue Stop, Timeout::Error
      nil
    rescue StandardError => e
      @errors << "#{e.class}: #{e.message[0, 300]} at #{e.backtrace.first(4)}" unless refused_in_trap?(e)
    ensure
      @interruptions += 1 unless ended
    end

    # A handler cannot wait for the code that it has interrupted, and says so.
    def refused_in_trap?(error) = error.is_a?(Tf::FailedPreconditionError) && error.message.include?("trap")

    def with_alone(job, _seconds) = attempt(&job)
    def with_timeout(job, seconds) = attempt { Timeout.timeout(seconds) { job.call } }
    def with_kill(job, seconds) = in_thread(job, seconds, &:kill)
    def with_raise(job, seconds) = in_thread(job, seconds) { |thread| thread.raise(Stop) }

    def in_thread(job, seconds)
      thread = Thread.handle_interrupt(Stop => :never) do
        Thread.new { attempt { Thread.handle_interrupt(Stop => :immediate) { job.call } } }
      end
      thread.report_on_exception = false
      yield thread unless thread.join(seconds)
      thread.join
    rescue Stop
      nil
    end

    # Without a job of its own, the handler raises.
    def with_trap(job, job_in_trap, seconds)
      handled = false
      trap("USR1") do
        job_in_trap ? attempt(&job_in_trap) : raise(Stop)
      ensure
        handled = true
      end
      attempt do
        Thread.new { sleep(seconds) && Process.kill(:USR1, Process.pid) }
        attempt(&job)
        sleep 0.001 until handled
      end
    end
  end
end
