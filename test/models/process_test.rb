# frozen_string_literal: true

require "test_helper"

class ModelProcessTest < Minitest::Test
  parallelize_me!

  CALLS = <<~RUBY.freeze
    calls = {"churn" => {amounts: [[1] * 4], plan: [1]}, "words" => ["python"], "frozen.pb" => [[1] * 4],
             "compiled" => [-2], "pair.tflite" => {z: [[1] * 4], a: [[1]]}}
    load = -> { calls.transform_keys { Tf.load_model(File.join("#{MODELS}", _1)) } }
    answers = ->(models) { models.map { |model, inputs| model.predict(inputs).min_by(&:first).last.sum.to_i } }
  RUBY
  ANSWERS = [10, 1, 10, 8, 8].freeze

  slow def test_predictions_leave_memory_flat
    assert_flat_memory "answers.(models)", 10_000, setup: "#{CALLS}; models = load.()"
  end

  def test_loads_and_closes_leave_memory_and_threads_flat
    assert_flat_memory "load.().tap(&answers).each_key(&:close)", 60, setup: "#{CALLS}; calls.delete('compiled')"
  end

  def test_silent_and_the_same_under_gc_stress
    assert_equal [ANSWERS, "NotFoundError"], in_child(<<~RUBY)
      #{CALLS}
      models = load.()
      GC.compact
      GC.stress = 1
      [answers.(models), (models.keys.last.predict(signature: "a") rescue $!.class.name[/\\w+$/])].tap { GC.stress = false }
    RUBY
  end

  def test_models_work_in_the_child_and_the_grandchild
    assert_equal [ANSWERS, ANSWERS, [[2] * 4], ANSWERS], in_child(<<~RUBY, deadline: 60)
      #{CALLS}
      models = load.().tap(&answers)
      lite = Tf::Lite::Interpreter.new("#{MODELS}/pair.tflite", threads: 2).invoke
      lite.input_tensors[1].write([[1] * 4])
      in_children = forked do
        [answers.(models), forked { answers.(models) }, lite.invoke.output_tensors.map(&:read).max_by(&:element_count).value]
          .tap { models = lite = GC.start }
      end
      in_children << answers.(models)
    RUBY
  end

  # The other engines have fork tests beside their own.
  def test_int8_weights_and_records_in_a_child_forked_beside_a_predicting_thread
    before, *in_children = in_child(<<~RUBY, before: "require 'tmpdir'")
      require "#{ROOT}/test/support/engines"
      Dir.mktmpdir do |folder|
        files = Engines.new(folder).write(%i[int8 records])
        engines = %i[int8 records].map { files.load(_1) }
        answers = -> { engines.map { _1.call(2) } }
        before = answers.()
        thread = Thread.new { loop { answers.() == before or raise } }
        [before, *Array.new(3) { forked(&answers) }].tap { thread.kill.join }
      end
    RUBY

    assert_equal [128, 2], before.map(&:size)
    assert_equal [before] * 3, in_children
  end

  slow def test_forks_beside_three_predicting_threads
    assert_equal [ANSWERS], in_child(<<~RUBY, deadline: 900)
      #{CALLS}
      models = load.()
      ones = Tf.ones([200, 200], dtype: :float)
      threads = Array.new(3) { Thread.new { loop { answers.(models) == #{ANSWERS} && ones.matmul(ones) or raise } } }
      Array.new(#{ENV.fetch("FORKS", 20)}) { forked { answers.(models) } }.uniq.tap { raise unless threads.all?(&:alive?) }
    RUBY
  end

  def test_everything_works_after_process_daemon
    assert_equal [ANSWERS, 3, 6], in_child(<<~RUBY, deadline: 60)
      #{CALLS}
      models = load.().tap(&answers)
      variable = Tf::Variable.new(1)
      graph = Tf::Graph.new
      doubled = graph.as_default { variable * 2 }
      session = Tf::Session.new(graph).tap { _1.run(doubled) }
      Process.daemon(true, true)
      [answers.(models), variable.assign(3).value, session.run(doubled).value]
    RUBY
  end

  def test_a_child_never_mixes_an_old_graph_with_new_variables
    Dir.mktmpdir do |folder|
      FileUtils.cp_r("#{ROOT}/test/fixtures/flat/reference_counter/.", folder)

      assert_match(/has changed since it was loaded/, in_child(<<~RUBY))
        model = Tf.load_model("#{folder}")
        File.utime(0, 0, "#{folder}/variables/variables.index")
        forked { model.predict(model.inputs.transform_values { _1.zeros(batch: 1) }) rescue $!.message }
      RUBY
    end
  end

  def test_a_child_needs_no_file_of_a_restored_model
    Dir.mktmpdir do |folder|
      FileUtils.cp_r(["#{MODELS}/churn", "#{MODELS}/words"], folder)

      assert_equal [[10.0], [1]], in_child(<<~RUBY)
        churn, words = %w[churn words].map { Tf.load_model(File.join("#{folder}", _1)) }
        FileUtils.rm_r([churn.path, words.path])
        forked { [churn.predict(amounts: [[1] * 4], plan: [1])[:churn].value, words.predict(["python"])[:ids].value] }
      RUBY
    end
  end
end
