# frozen_string_literal: true

require "test_helper"
require "set"

# The kinds of data that `adapt` takes.
class KerasAdaptingTest < Minitest::Test
  Layers = Tf::Keras::Layers

  def test_normalization_takes_an_enumerator_of_batches
    rows = [[1], [5], [1], [5]]
    labelled = rows.each_slice(2).lazy.map { [Tf.constant(_1), Tf.zeros([2])] }
    endless = (rows + [[9]]).cycle.each_slice(2)
    [[rows.each_slice(3), nil], [labelled, nil], [endless, 2]].each do |batches, steps|
      layer = Layers::Normalization.new.adapt(batches, steps:)

      assert_close [[0.0], [2.0]], layer.call([[3], [7]])
    end
  end

  def test_plain_values_are_one_batch
    assert_equal %w[a b c], tokens(%w[a b c], steps: 1)
    assert_equal %w[a], tokens("a")
  end

  def test_a_set_a_range_and_rows_of_different_lengths
    rows = [%w[a], %w[b c]]

    [Set["a", "b", "c"], rows, Tf::Ragged.constant(rows)].each { assert_equal %w[a b c], tokens(_1) }
    assert_equal [-1, 3, 2, 1], Layers::IntegerLookup.new.adapt(1..3).get_vocabulary
    assert_refused(/no tokens/) { tokens([]) }
  end

  private

  def tokens(data, **options) = Layers::StringLookup.new.adapt(data, **options).get_vocabulary.drop(1).sort
end
