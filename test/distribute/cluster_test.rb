# frozen_string_literal: true

require "test_helper"
require "support/local_cluster"

class ClusterTest < Minitest::Test
  Cluster = Tf::Distribute::Cluster
  MODEL = <<~RUBY
    x = Array.new(45) { [_1 / 45.0, _1 % 3, _1 % 2] }
    y = x.map { |a, b, _| a + b > 1.5 ? 1 : 0 }
    build = lambda do
      Tf::Random.set_seed(1)
      layers = [Tf::Keras::Input([3]), Tf::Keras::Layers::Dense.new(8, activation: :tanh, kernel_regularizer: :l2),
                Tf::Keras::Layers::Dense.new(2, activation: :softmax)]
      Tf::Keras::Sequential.new(layers).compile(optimizer: :adam, loss: :sparse_categorical_crossentropy, metrics: [:accuracy])
    end
    train = ->(model, **options) { model.fit(x, y, batch_size: 11, epochs: 10, verbose: 0, **options) }
    weights = ->(model) { model.get_weights.flat_map { _1.value.flatten } }
  RUBY

  def with_two_workers(script)
    code = "#{PRELUDE}; puts JSON.generate(LocalCluster.open(2) { |cluster| #{script} })"
    requires = %w[tensorflow json timeout tmpdir support/local_cluster].map { |feature| "-r#{feature}" }
    command = LocalCluster.isolated(RbConfig.ruby, "-I#{ROOT}/lib", "-I#{ROOT}/test", *requires, "-e", code)
    output, errors, status = run_command(*command, env: LocalCluster::NO_PROXY, deadline: 60)

    assert_equal [true, ""], [status.success?, errors]
    JSON.parse(output)
  end

  def test_from_a_hash_and_from_tf_config
    cluster = Cluster.from_env('{"cluster": {"worker": ["a:1", "[::1]:2"]}, "task": {"type": "worker", "index": 1}}')

    assert_equal [Cluster.new(worker: ["a:1", "[::1]:2"]).jobs, ["worker", 1]], [cluster.jobs, cluster.task]
    assert_refused(/not JSON/) { Cluster.from_env("{") }
    ["a", "a:0", "a:99999", []].each { |address| assert_refused(/HOST:PORT/) { Cluster.new(worker: address) } }
    assert_refused(/two tasks/) { Cluster.new(worker: %w[a:1 a:1]) }
  end

  def test_no_port_opens_without_trust
    cluster = Cluster.new(worker: "127.0.0.1:1")
    worker = [RbConfig.ruby, "-I#{ROOT}/lib", "#{ROOT}/exe/tensorflow-ruby", "worker"]
    _, errors, status = run_command(*worker, "--workers", "127.0.0.1:1")
    refusal = [/no authentication.*trusted_network: true/, Tf::PermissionDeniedError]

    assert_refused(*refusal) { cluster.serve }
    assert_refused(*refusal) { cluster.join(trusted_network: "false") }
    assert_refused(*refusal) { Tf::Distribute::DataParallelStrategy.new(cluster) }
    assert_equal [false, true], [status.success?, errors.include?("--trusted-network")]
  end

  def test_ops_and_functions_run_on_a_named_worker_and_term_ends_it
    assert_equal [[[6, "task:1"]] * 3, [6, "task:0"], "hi", 4, true], with_two_workers(<<~RUBY)
      variable = Tf::Variable.new(3)
      double = Tf.function { variable * 2 }.tap(&:call)
      cluster.strategy
      show = ->(tensor) { [tensor.value, tensor.device[/task:\\d/]] }
      remote = Tf.device("worker:0") { double.call }
      [["/job:worker/task:1", "worker:1", "/job:worker/task:1/cpu:0"].map { |name| show.(Tf.device(name) { variable * 2 }) },
       show.(remote), Tf.device("worker:0") { Tf.add("h", "i") }.value, variable.assign(4).value,
       forked { (remote.value rescue $!.message).include?("forked child") } && cluster.signal(0, :TERM).success?]
    RUBY
  end

  def test_two_workers_give_the_weights_of_one_process_after_fifty_steps
    together, alone = with_two_workers(<<~RUBY)
      #{MODEL}
      [cluster.strategy.scope(&build), build.()].map { |model| train.(model).history.values.flatten + weights.(model) }
    RUBY

    assert_close alone, together, 1e-4
  end

  slow def test_joining_names_a_worker_that_is_down
    assert_match(%r{worker /job:worker/task:1 at 127.0.0.1:\d+ is not up}, with_two_workers(<<~RUBY).first)
      cluster.strategy
      cluster.signal(1, :KILL)
      [Timeout.timeout(5) { cluster.strategy(timeout: 1) rescue $!.message }]
    RUBY
  end

  slow def test_a_killed_worker_raises_and_the_rerun_resumes
    message, resumed, unbroken = with_two_workers(<<~RUBY)
      #{MODEL}
      Dir.mktmpdir do |folder|
        model = cluster.strategy.scope(&build)
        checkpoint = Tf::Train::Checkpoint.new(model:)
        trouble = Tf::Keras::Callbacks::LambdaCallback.new(
          on_epoch_end: proc { checkpoint.save("\#{folder}/run") },
          on_train_batch_end: proc { cluster.signal(1, :KILL) if model.optimizer.iterations.value == 22 }
        )
        message = Timeout.timeout(10) { train.(model, callbacks: [trouble]) rescue "\#{$!.class}: \#{$!.message}" }
        cluster.start(1)
        rerun = cluster.strategy.scope(&build)
        done = Tf::Train::Checkpoint.new(model: rerun).restore(folder).save_counter.value
        [message, *[[rerun, done], [build.(), 0]].map { |own, initial_epoch| [train.(own, initial_epoch:)[:accuracy].last, *weights.(own)] }]
      end
    RUBY

    assert_match(/UnavailableError.*task:1/m, message)
    assert_close unbroken, resumed, 1e-4
  end

  slow def test_a_worker_that_goes_silent_raises_too
    assert_match(/UnavailableError.*task:1/m, with_two_workers(<<~RUBY))
      #{MODEL}
      model = cluster.strategy.scope(&build).tap(&train)
      Process.kill(:STOP, cluster.pids.last)
      Timeout.timeout(30) { train.(model) rescue "\#{$!.class}: \#{$!.message}" }
    RUBY
  end

  slow def test_the_example
    command = [RbConfig.ruby, "-I#{ROOT}/lib", "#{ROOT}/examples/distributed_training.rb", "--trusted-network"]
    output, errors, status = run_command(*LocalCluster.isolated(*command), env: LocalCluster::NO_PROXY)

    assert_predicate status, :success?, errors
    assert_operator output[/accuracy: ([\d.]+)%/, 1].to_f, :>=, 93
  end
end
