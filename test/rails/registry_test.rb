# frozen_string_literal: true

require "test_helper"

class RegistryTest < Minitest::Test
  def setup
    @root = Dir.mktmpdir
    FileUtils.mkdir_p("#{@root}/models/scorer")
    FileUtils.cp_r("#{MODELS}/churn", "#{@root}/models/scorer/1")
    FileUtils.cp("#{MODELS}/pair.tflite", "#{@root}/models")
    FileUtils.cp_r("#{MODELS}/words", @root)
    Tf.models.folder = "#{@root}/models"
  end

  def teardown
    Tf.models.folder = nil
    FileUtils.rm_rf(@root)
  end

  def test_each_model_loads_once
    assert_equal 1, Array.new(8) { Thread.new { Tf.models[:scorer] } }.map(&:value).uniq.size
    assert_same Tf.models[:pair], Tf.models["pair"]
    assert_equal %w[pair scorer], Tf.models.names
  end

  def test_nothing_loads_from_outside_the_folder
    ["../words", "#{@root}/words", "scorer/../../words", "", ".", "..", "a\0"].each do |name|
      assert_refused(/no model .* it has \["pair", "scorer"\]/, Tf::NotFoundError) { Tf.models[name] }
    end
    File.symlink("#{@root}/words", "#{@root}/models/link")

    assert_refused(/outside the models folder/, Tf::PermissionDeniedError) { Tf.models[:link] }
    assert_refused(/whole number/) { Tf.models.reload(:scorer, version: "../../words") }
  end

  def test_a_swap_while_predictions_run
    FileUtils.cp_r("#{MODELS}/churn", "#{@root}/models/scorer/2")
    Tf.models.reload(:scorer, version: 1)
    running = true
    threads = Array.new(3) do
      Thread.new do
        seen = []
        Thread.pass while running && seen.push(Tf.models[:scorer].predict(2, signature: :total))
        seen
      end
    end
    versions = [nil, 1, nil].map { |version| File.basename(Tf.models.reload(:scorer, version:).path) }
    running = false

    assert_equal [%w[2 1 2], [2]], [versions, threads.flat_map(&:value).map { _1[:total].to_i }.uniq]
  end

  def test_a_failed_reload_keeps_the_old_model
    old = Tf.models[:scorer]
    Dir.mkdir("#{@root}/models/scorer/2")

    assert_raises(Tf::NotFoundError) { Tf.models.reload(:scorer) }
    assert_same old, Tf.models[:scorer]
  end

  def test_a_child_keeps_its_version_unless_it_needs_files_that_are_gone
    FileUtils.mkdir_p("#{@root}/models/in_session")
    FileUtils.cp_r("#{ROOT}/test/fixtures/flat/reference_counter", "#{@root}/models/in_session/1")

    assert_equal %w[1 2], in_child(<<~RUBY)
      Tf.models.folder = "#{@root}/models"
      names = %w[scorer in_session].each { File.rename(Tf.models[_1].path, "#{@root}/models/\#{_1}/2") }
      forked do
        names.map { Tf.models[_1] }.each { |model| model.predict(model.inputs.transform_values { _1.zeros(batch: 1) }) }
             .map { _1.path[-1] }
      end
    RUBY
  end
end
