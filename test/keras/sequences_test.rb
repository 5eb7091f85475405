# frozen_string_literal: true

require "test_helper"

class KerasSequencesTest < Minitest::Test
  Utils = Tf::Keras::Utils
  Dataset = Tf::Data::Dataset

  def test_padding
    rows = [[1], [], Tf.constant([2, 3, 4])]

    assert_tensor [[0, 0, 1], [0, 0, 0], [2, 3, 4]], :int32, Utils.pad_sequences(rows)
    assert_equal [[1, 9], [9, 9], [2, 3]],
                 Utils.pad_sequences(rows, maxlen: 2, padding: :post, truncating: :post, value: 9).value
    assert_equal [[[0, 0], [1, 2]], [[3, 4], [5, 6]]], Utils.pad_sequences([[[1, 2]], [[3, 4], [5, 6]]]).value
    assert_equal [[0.0, 0.5]], Utils.pad_sequences(Tf::Ragged.constant([[0.5]]), maxlen: 2, dtype: :float).value
    assert_equal([[0, 0], [1, 0]], [[], [[]]].map { Utils.pad_sequences(_1).shape })
    assert_raises(Tf::InvalidArgumentError) { Utils.pad_sequences([[0.5]]) }
    assert_refused(/sequence 1 must be/) { Utils.pad_sequences([[1], nil]) }
  end

  def test_windows
    windows = Utils.timeseries_dataset_from_array([*0..11], [*100..111], 3, sequence_stride: 2, sampling_rate: 2,
                                                                            start_index: 1, end_index: 10)

    assert_equal [[[1, 3, 5], [3, 5, 7], [5, 7, 9]], [101, 103, 105]], windows.first.map(&:value)
    assert_equal [nil, 3], windows.element_spec.first.shape
    assert_equal [[[1, 2]]], values(Utils.timeseries_dataset_from_array([[1, 2]], nil, 1, batch_size: nil))
    assert_refused(/spans 3 steps/) { Utils.timeseries_dataset_from_array([1, 2], nil, 3) }
  end

  def test_shuffled_windows_keep_their_targets
    windows, targets = Utils.timeseries_dataset_from_array([*0..20], [*2..20], 2, shuffle: true, seed: 1).first

    assert_equal targets, windows[0.., 1] + 1
    assert_equal [*2..20], targets.value.sort
    refute_equal [*2..20], targets.value
  end

  def test_split_sizes
    assert_equal([[0, 1], [2, 3, 4]], Utils.split_dataset([*0..4], left_size: 0.5).map { values(_1) })
    assert_equal([[0], [3, 4]], Utils.split_dataset(Tf.range(5), left_size: 1, right_size: 2).map { values(_1) })
    assert_equal [2, 4], Utils.split_dataset([[1, 2], [3, 4]], left_size: 1).last.first.map(&:value)
    assert_equal 2, Utils.split_dataset({x: [1, 2]}, left_size: 1).last.first[:x].value
    assert_refused(/into 5 and 0/) { Utils.split_dataset([*0..4], left_size: 5) }
    assert_refused(/into 2 and -1/) { Utils.split_dataset([*0..4], left_size: 2, right_size: -1) }
    assert_refused(/endless/) { Utils.split_dataset(Dataset.range(2).repeat, left_size: 1) }
  end

  def test_shares_that_make_a_whole_never_round_past_it
    assert_equal [4, 3], Utils.split_dataset([*1..7], left_size: 0.5, right_size: 0.5).map(&:cardinality)
    assert_equal [4, 1], Utils.split_dataset([*1..5], left_size: 0.7, right_size: 0.3).map(&:cardinality)
  end

  def test_a_long_split_keeps_each_row_with_its_label
    parts = Utils.split_dataset([(0...9000).map(&:to_s), [*0...9000]], right_size: 0.2, shuffle: true, seed: 1)
    texts, labels = parts.map { _1.batch(9000).first.map(&:value) }.transpose.map(&:flatten)

    assert_equal labels.map(&:to_s), texts
    assert_equal [*0...9000], labels.sort
    assert_refused(/cannot split 0 elements/) { Utils.split_dataset(Dataset.range(0), left_size: 1) }
  end

  def test_records_are_split
    records = [{age: 1}, {age: 2}, {age: 3}]
    record, label = Utils.split_dataset([records, %w[a b c]], right_size: 1).last.first

    assert_equal [3, "c"], [record[:age].value, label.value]
    assert_equal 3, Utils.split_dataset(records, right_size: 1).last.first[:age].value
    assert_refused(/as many records/) { Utils.split_dataset([records, [0, 1]], right_size: 1) }
  end

  def test_hashes_of_columns_are_not_taken_for_records
    x, y = Utils.split_dataset([{a: [1, 2, 3]}, {b: [4, 5, 6]}], right_size: 1).last.first

    assert_equal [3, 6], [x[:a].value, y[:b].value]
  end

  def test_ragged_rows_are_split
    left, = Utils.split_dataset([Tf::Ragged.constant([[1], [2, 3], [4]]), [0, 1, 0]], right_size: 1)

    assert_equal([[[1], 0], [[2, 3], 1]], left.to_a.map { |row, label| [row.to_a, label.value] })
  end

  def test_the_parts_of_a_shuffling_dataset_never_overlap
    parts = Utils.split_dataset(Dataset.range(20).shuffle(20).batch(3), right_size: 0.4, shuffle: true, seed: 1)

    2.times { assert_equal [*0...20], parts.map { values(_1) }.flatten.sort }
  end

  private

  def values(dataset) = dataset.each.map(&:value)
end
