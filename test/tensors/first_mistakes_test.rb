# frozen_string_literal: true

require "test_helper"

# What a newcomer tries first, and what the gem says to it.
class FirstMistakesTest < Minitest::Test
  def test_two_sizes_without_an_array_warn_at_the_callers_line
    assert_output("", /first_mistakes_test.rb:\d+: .* use Tf.zeros\(\[2, 3\]\)/) { Tf.zeros(2, 3) }
    assert_output("", /first_mistakes_test.rb:\d+: .* use Tf.ones\(\[4, 1\]\)/) { Tf.ones(4, 1) }
    assert_silent { [Tf.zeros([2], 1), Tf.ones(2, :float)] }
  end

  def test_a_flat_list_for_a_column_is_not_called_a_missing_batch
    column = Tf::TensorSpec.new([nil, 1], :string)

    [%w[a], %w[a b]].each { |texts| assert_refused(/each value in an Array of its own/) { column.convert(texts) } }
    assert_refused(/batch dimension missing/) { Tf::TensorSpec.new([nil, 2]).convert([1, 2]) }
  end

  def test_records_given_to_predict_are_sent_to_predict_records
    model = Tf.load_model(File.expand_path("../fixtures/models/churn", __dir__))

    assert_refused(/predict_records/) { model.predict([{amounts: [1, 2, 3, 4], plan: 1}]) }
  end

  def test_a_raw_ops_method_object_defines_the_op_once
    added = in_child(<<~RUBY)
      added = []
      Tf::RawOps.define_singleton_method(:singleton_method_added) { added << _1 }
      clip = Tf::RawOps.method(:clip_by_value)
      2.times { clip.call([5], 0, 1) }
      added
    RUBY

    assert_equal 1, added.count("clip_by_value")
  end
end
