# frozen_string_literal: true

require "test_helper"

# Frozen graphs and SavedModels without an object graph run as functions, or else in a session.
class FlatGraphsTest < Minitest::Test
  FLAT = "#{ROOT}/test/fixtures/flat".freeze

  def flat(name, **options) = Tf.load_model("#{FLAT}/#{name}", **options)
  def answer(model, input) = model.predict(input)[:y].value

  def test_loops_and_branches_of_tensorflow_one
    assert_equal 7, answer(flat("loop.pb", outputs: "y"), [7])
    assert_equal [[6], [3]], [[3], [-3]].map { answer(flat("branch.pb", outputs: "y"), _1) }
  end

  def test_a_tensor_array_is_freed_after_each_prediction
    linux_only
    last, megabytes = in_child(<<~RUBY)
      model = Tf.load_model("#{FLAT}/tensor_array.pb", outputs: "y")
      model.predict([0])
      before = resident_mb
      [(1..200).map { model.predict([_1])[:y].value }.last, resident_mb - before]
    RUBY

    assert_equal 200, last
    assert_operator megabytes, :<, 100
  end

  def test_second_outputs_defaults_checks_and_foreign_devices
    model = flat("wiring.pb", outputs: "y")

    assert_equal [11, 20], answer(model, [1, 2, 3, 4])
    assert_refused(/negative/) { model.predict([-1, 2, 3, 4]) }
  end

  def test_any_tensor_may_be_fed_or_fetched
    model = flat("wiring.pb", inputs: %w[x scale halves:1], outputs: %w[y x halves:0 halves:1])
    outputs = model.predict("x" => [1, 2, 3, 4], "scale" => 2, "halves:1" => [9, 8])

    assert_equal [[2, 5], [1, 2, 3, 4], [1, 2], [9, 8]], outputs.values.map(&:value)
  end

  def test_a_placeholder_that_is_not_fed_is_named
    assert_refused(/must feed.*'x'/) { flat("branch.pb", inputs: [], outputs: "y").predict }
  end

  def test_an_op_that_later_versions_removed
    assert_equal [[2, 0], [0, 5]], answer(flat("old.pb"), [2, 5])
  end

  def test_each_model_counts_in_a_variable_of_its_own
    %w[resource_counter reference_counter].each do |name|
      first, second = Array.new(2) { flat(name) }
      GC.start

      assert_equal [3, 5, 3], [first, first, second].map { answer(_1, [2]) }
    end
  end

  def test_a_variable_without_a_value_fails_only_its_prediction
    model = flat("unsaved")

    assert_raises(Tf::FailedPreconditionError) { model.predict([1]) }
  end

  def test_a_child_needs_no_file
    Dir.mktmpdir do |folder|
      FileUtils.cp_r(["#{FLAT}/resource_counter", "#{MODELS}/legacy", "#{ROOT}/test/fixtures/stored/version1"], folder)

      assert_equal [[5], true], in_child(<<~RUBY)
        counter, legacy, released = [["resource_counter"], ["legacy", "serve,gpu"], ["version1"]]
          .map { |name, tags| Tf.load_model(File.join("#{folder}", name), tags:) }
        answers = lambda do
          [legacy.predict({"in/put:0 é" => [2]}, signature: :a), released.predict(released.inputs.transform_values { _1.zeros(batch: 1) })]
            .map { _1.values.map(&:value) }
        end
        before = answers.()
        counter.predict([2])
        FileUtils.rm_r([counter, legacy, released].map(&:path))
        forked { [counter.predict([2]).values.map(&:value), answers.() == before] }
      RUBY
    end
  end
end
