# frozen_string_literal: true

require_relative "slow"
require_relative "worker"

module TestRunner
  # Stands in for Minitest's pool of threads. Minitest still picks, shuffles and reports the tests.
  class Pool
    def initialize(files, size, part:, times:)
      @files = files
      @size = size
      @part = part
      @times = times && File.open(times, "w").tap { _1.sync = true }
      @tests = []
      @lock = Mutex.new
    end

    # Notes which classes asked to be split, and then has Minitest hand over the tests of all.
    def install
      @split = Minitest::Runnable.runnables.select { _1.include?(Minitest::Parallel::Test) }
      Minitest.parallel_executor = self
      Minitest::Test.parallelize_me!
    end

    def <<(job)
      test_class, name, @reporter = job
      @tests << test_class.new(name) if ["all", Slow.part_of(test_class, name)].include?(@part)
    end

    # Minitest calls this once it has handed over every test.
    def shutdown
      queue = Queue.new(batches).close
      threads = Array.new([@size, queue.size].min) { Thread.new { work_through(queue) } }
      threads.each(&:join)
    rescue Interrupt
      @reporter.report
      abort "Interrupted"
    ensure
      threads&.each(&:kill)&.each(&:join)
    end

    private

    # A class stays in one worker, unless it says `parallelize_me!`. Single tests go last, to even out the end.
    def batches
      single, together = @tests.partition { @split.include?(_1.class) }
      together.group_by(&:class).values + single.map { [_1] }
    end

    def work_through(queue)
      worker = Worker.new(@files)
      batch = queue.pop
      while (test = batch&.shift)
        cpu_time = worker.run(test)
        batch = queue.pop if batch.empty?
        # A crash on the way out counts against the worker's last test.
        worker.finish(test) unless batch
        record(test, cpu_time)
      end
    ensure
      worker.stop
    end

    def record(test, cpu_time)
      @lock.synchronize do
        @reporter.prerecord(test.class, test.name)
        @reporter.record(Minitest::Result.from(test))
        @times&.puts([cpu_time.round(2), test.time.round(2), test.class, test.name].join("\t"))
      end
    end
  end
end
