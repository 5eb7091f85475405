# frozen_string_literal: true

require "etc"
require "test_helper"

# How many threads models and pools have.
class ModelThreadsTest < Minitest::Test
  parallelize_me!

  def setup = linux_only

  def test_ten_models_add_no_threads_to_those_of_one
    assert_equal [0, [10, 8]], in_child(<<~RUBY)
      Tf.configure(threads: 3)
      calls = {"#{MODELS}/frozen.pb" => [[1] * 4], "#{MODELS}/pair.tflite" => {z: [[1] * 4], a: [[1]]},
               "#{ROOT}/test/fixtures/flat/resource_counter" => [0]}
      load = -> { calls.transform_keys { Tf.load_model(_1) } }
      answers = ->(models) { models.map { |model, inputs| model.predict(inputs).min_by(&:first).last.sum.to_i } }
      # Ruby keeps the threads of its ended Threads for a while, so only the libraries' count.
      threads = -> { Dir["/proc/self/task/*/comm"].map { File.read(_1) rescue "" }.grep_v(/\\.rb:|\\*$|\\A\\z/).size }
      all = [load.().tap(&answers)]
      with_one = threads.()
      9.times { all << load.().tap(&answers) }
      results = all.map { answers.(_1).first(2) }.uniq
      [threads.() - with_one, *results]
    RUBY
  end

  def test_a_busy_lite_model_takes_the_threads_from_an_idle_one
    assert_equal [[2, 0], [0, 2]], in_child(<<~RUBY)
      Tf.configure(threads: 3)
      tasks = -> { Dir.children("/proc/self/task") }
      require "tempfile"
      large = Tempfile.new(%w[large .tflite])
      File.binwrite(large, File.binread("#{MODELS}/spin.tflite").ljust(100_000, "\\0"))
      busy = Tf.load_model(large.path)
      before = tasks.()
      idle = Tf.load_model(large.path)
      of_idle = tasks.() - before
      census = -> { sleep(0.05) && [(tasks.() & of_idle).size, (tasks.() - before - of_idle).size] }
      3.times { busy.predict([20_000]) && idle.predict([20_000]) }
      in_turns = census.()
      200.times { busy.predict([20_000]) && idle.predict([0]) if (tasks.() & of_idle).any? }
      [in_turns, census.()]
    RUBY
  end

  def test_a_small_lite_model_has_no_threads_until_it_works_for_long
    assert_equal [0, 2], in_child(<<~RUBY)
      Tf.configure(threads: 3)
      Tf.load_model("#{MODELS}/spin.tflite").close
      before = Dir.children("/proc/self/task")
      started = -> { (Dir.children("/proc/self/task") - before).size }
      model = Tf.load_model("#{MODELS}/spin.tflite")
      at_load = started.()
      200.times { model.predict([20_000]) if started.().zero? }
      [at_load, started.()]
    RUBY
  end

  def test_with_one_thread_a_looping_prediction_holds_up_no_other
    assert_equal 3, in_child(<<~RUBY, env: {"TF_NUM_INTEROP_THREADS" => Etc.nprocessors > 1 ? nil : "2"})
      require "tmpdir"
      Tf.configure(threads: 1)
      count = Tf.function(input_signature: [Tf::TensorSpec.new([])]) do |limit|
        Tf.while_loop(->(i) { i < limit }, ->(i) { (i + 1) % 8 }, [0.0])
      end
      model = Dir.mktmpdir { Tf.load_model(Tf::SavedModel.save(count, _1)) }
      endless = Thread.new { model.predict(9) }
      sleep 0.2
      model.predict(3)[:output_0].value.tap { endless.kill.join }
    RUBY
  end

  def test_pool_sizes_follow_the_setting_then_the_environment_then_the_cores
    env = {"TF_NUM_INTRAOP_THREADS" => "5", "TF_NUM_INTEROP_THREADS" => "none"}
    cores, *sizes = in_child(<<~RUBY, env:)
      Tf.const_get(:Native).then { [_1.usable_cores, _1.pool_sizes(0), _1.pool_sizes(1), _1.pool_sizes(999)] }
    RUBY

    assert_includes 1..Etc.nprocessors, cores
    assert_equal [[5, cores], [1, cores], [999, 999]], sizes
  end
end
