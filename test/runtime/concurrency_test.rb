# frozen_string_literal: true

require "test_helper"

class ConcurrencyTest < Minitest::Test
  ENDLESS = "endless = Tf.function { Tf.while_loop(->(i) { i >= 0 }, ->(i) { i * 1 }, [0]) }"
  WAIT_FOR_AN_OP = "def wait_for_an_op = (Thread.pass while Tf.const_get(:Native).idle?)"

  def test_children_compute_after_the_parent_did
    assert_equal [*[[512, 1]] * 20, 7, 512], in_child(<<~RUBY)
      matrix = Tf.ones([512, 512], dtype: :float)
      variable = Tf::Variable.new(0)
      function = Tf.function { |x| [x.matmul(x)[0, 0], variable + 1] }.tap { _1.call(matrix) }
      answers = Array.new(20) { forked { function.call(matrix).map(&:to_i) } }
      answers << forked { GC.start.then { 7 } } << forked { forked { matrix.matmul(matrix)[0, 0].to_i } }
    RUBY
  end

  def test_inherited_variables_take_assignments
    assert_equal [[5, 10, 20, 21, 7], 1], in_child(<<~RUBY)
      variable = Tf::Variable.new(1.0)
      named = Tf.var_handle_op(:int32, [], shared_name: "n").tap { Tf.assign_variable_op(_1, 7) }
      doublers = [false, true].map { |jit_compile| Tf.function(jit_compile:) { variable.assign(variable * 2) } }
      doublers.each(&:concrete_function)
      values = forked do
        [variable.assign(5).to_i, *doublers.map { _1.call.to_i }, forked { variable.assign(variable + 1).to_i },
         Tf.read_variable_op(named, :int32).value]
      end
      [values, variable.to_i]
    RUBY
  end

  def test_compiled_functions_work_after_the_parent_compiled
    assert_equal [512, 513], in_child(<<~RUBY, deadline: 30)
      matrix = Tf.ones([512, 512], dtype: :float)
      inner = Tf.function(jit_compile: true) { |x| x.matmul(x).abs.max }
      functions = [inner, Tf.function { |x| inner.call(x) + 1 }].each { _1.call(matrix) }
      forked { functions.map { _1.call(matrix).to_i } }
    RUBY
  end

  slow def test_a_fork_just_after_threads_have_started
    assert_equal [4] * 30, in_child(<<~RUBY, deadline: 300)
      Tf.library_version
      Array.new(30) { forked { Tf.pow(2, 1).then { |two| forked { Tf.function { _1 * _1 }.call(two).to_i } } } }
    RUBY
  end

  # The hang that this prevents shows once in hundreds of forks, so a new TensorFlow must not lose it unnoticed.
  def test_the_library_has_the_cpu_timing_that_must_run_before_any_fork
    linux_only
    require "fiddle"
    library = Fiddle.dlopen(Tf.library_path)
    releases = File.read("#{ROOT}/ext/tensorflow/core/src/tf/library.rs").scan(/"(\d{8})"/).flatten
    found = releases.select do |release|
      library["_ZN4absl12lts_#{release}13base_internal19NominalCPUFrequencyEv"]
    rescue Fiddle::DLError
      false
    end

    refute_empty found
  end

  def test_no_native_class_is_looked_up_where_an_interrupt_would_panic
    assert_empty in_child(<<~RUBY)
      native = Tf.const_get(:Native)
      native.constants.map { native.const_get(_1) }.grep(Class).select { (_1.allocate; true) rescue false }.map(&:name)
    RUBY
  end

  # If the op kept the GVL, no Ruby code would ever see it under way, and the deadline would pass.
  def test_a_long_op_lets_other_threads_run
    assert in_child(<<~RUBY, before: WAIT_FOR_AN_OP)
      matrix = Tf.ones([1000, 1000], dtype: :float)
      matrix.matmul(matrix)
      seen = false
      worker = Thread.new { matrix.matmul(matrix) until seen }
      wait_for_an_op
      seen = true
      worker.join && seen
    RUBY
  end

  def test_each_thread_has_its_own_tape_and_graph
    results = Array.new(8) do |index|
      Thread.new do
        graph = Tf::Graph.new
        node = graph.as_default { Thread.pass.then { Tf.constant(index) * 2 } }
        slopes = Array.new(50) { gradient_of(Tf.constant(1.0)) { |x| Thread.pass.then { x * index } }.to_i }
        [slopes.uniq, Tf::Session.new(graph).run(node).value]
      end
    end

    assert_equal Array.new(8) { [[_1], _1 * 2] }, results.map(&:value)
  end

  def test_timeout_kill_and_interrupt_stop_an_endless_loop
    expected = ["Timeout::Error", false, "Interrupt", 0, 3]

    assert_equal expected, in_child(<<~RUBY, before: "require 'timeout'; #{WAIT_FOR_AN_OP}")
      #{ENDLESS}
      endless.concrete_function
      timeout = (Timeout.timeout(0.3) { endless.call } rescue $!.class.name)
      killed = Thread.new { endless.call }.tap { wait_for_an_op }.kill.join.alive?
      trap(:INT, "DEFAULT") # A shell starts its background jobs with it ignored.
      signaller = Thread.new { wait_for_an_op; Process.kill(:INT, $$) }
      interrupt = begin; endless.call; rescue Interrupt => e; e.class.name; end
      signaller.join
      [timeout, killed, interrupt, Thread.list.count { _1.backtrace.join.include?("interruptible") }, Tf.pow(3, 1).value]
    RUBY
  end

  def test_a_wait_on_an_empty_queue_can_be_stopped
    assert_equal "Timeout::Error", in_child(<<~RUBY, before: 'require "timeout"', deadline: 30)
      queue = Tf::RawOps.fifo_queue_v2(component_types: [:float], shared_name: "q")
      Timeout.timeout(0.2) { Tf::RawOps.queue_dequeue_v2(handle: queue, component_types: [:float]) } rescue $!.class.name
    RUBY
  end

  def test_linear_algebra_deep_inside_a_fiber
    assert_equal 1, in_child(<<~RUBY)
      identity = Tf.eye(300).tap { Tf::Linalg.cholesky(_1) }
      dive = -> { begin; [0].each { return dive.call }; rescue SystemStackError; Tf::Linalg.cholesky(identity); end }
      Fiber.new { dive.call }.resume[0, 0].to_i
    RUBY
  end
end
