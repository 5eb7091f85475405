# frozen_string_literal: true

require "test_helper"
require "json"

class RaggedTest < Minitest::Test
  Ragged = Tf::RaggedTensor
  ROWS = [[1, 2], [], [3]].freeze
  NESTED = [[[1], [2, 3]], [], [[], [4]]].freeze

  def rows = Tf::Ragged.constant(ROWS)
  def nested = Tf::Ragged.constant(NESTED)

  def test_each_way_to_make_one
    made = [Ragged.from_row_splits([1, 2, 3], [0, 2, 2, 3]), Ragged.from_row_lengths([1, 2, 3], Tf.constant([2, 0, 1])),
            Ragged.from_value_rowids([1, 2, 3], [0, 0, 2]), Ragged.from_sparse(rows.to_sparse),
            Ragged.from_tensor([[1, 2], [0, 0], [3, 0]], padding: 0),
            Ragged.from_tensor([[1, 2], [8, 9], [3, 7]], lengths: [5, -1, 1])]

    assert_equal [ROWS] * 6, made.map(&:to_a)
    assert_equal [rows] * 6, made
    assert_equal nested, Ragged.from_nested_row_splits([1, 2, 3, 4], [[0, 2, 2, 4], [0, 1, 3, 3, 4]])
    assert_equal [[[1], []]], Ragged.from_tensor([[[1, 0], [0, 0]]], padding: 0, ragged_rank: 2).to_a
    assert_equal [[[1, 0]]], Ragged.from_tensor([[[1, 0], [0, 0]]], padding: 0).to_a
    assert_equal [[1, 0]], Ragged.from_tensor([[1, 0]]).to_a
  end

  def test_constants
    assert_equal [[3, nil, nil], 2, NESTED], [nested.shape, nested.ragged_rank, nested.to_a]
    assert_equal [2, nil, 2], Tf::Ragged.constant([[], []], inner_shape: [2]).shape
    assert_equal :double, Tf::Ragged.constant(ROWS, :double).dtype
    assert_tensor [1, 2], :int32, Tf::Ragged.constant([1, 2])
    assert_refused(/expected an Array at depth 1, got 1/) { Tf::Ragged.constant([1, [2]]) }
    assert_refused(/contains itself/) { Tf::Ragged.constant([].tap { _1 << _1 }) }
  end

  def test_empty_ones
    [[], [[]], [[], []], [[[]], []]].each do |list|
      empty = Tf::Ragged.constant(list)

      assert_equal list, empty.to_a
      assert_equal empty.bounding_shape.value, empty.to_tensor.shape
      assert_equal empty.to_tensor, Tf::Sparse.to_dense(empty.to_sparse)
    end
    assert_empty Ragged.from_value_rowids([], []).to_a
    assert_equal [[], []], Ragged.from_tensor(Tf.zeros([2, 0]), padding: 0).to_a
  end

  def test_its_parts
    parts = %i[row_splits row_lengths value_rowids nrows bounding_shape flat_values values]

    assert_equal [[0, 2, 2, 4], [2, 0, 2], [0, 0, 2, 2], 3, [3, 2, 2], [1, 2, 3, 4], [[1], [2, 3], [], [4]]],
                 parts.map { nested.public_send(_1).value }
    assert_equal [[1, 2], [], [0, 1]], nested.row_lengths(axis: -1).to_a
  end

  def test_indexing
    assert_equal [ROWS, NESTED], [rows, nested].map { _1.each.map(&:value) }
    assert_equal [[3], [1, 2], 2, [3]], [rows[-1], rows[-3], rows[0, 1], rows[Tf.constant(2)]].map(&:value)
    assert_equal [NESTED[1..], NESTED.values_at(2, 0), [], [2, 3]],
                 [nested[1..], nested[[2, 0]], nested[5..], nested[0, 1]].map(&:value)
    assert_equal [[1, 2], [3]], rows[rows.row_lengths > 0].to_a
    assert_refused(/row 3 is out of range for 3 rows/) { rows[3] }
    assert_refused(/one row and indices/, Tf::UnimplementedError) { rows[true, 0] }
  end

  def test_padding
    assert_equal [[1, 2, 9], [9, 9, 9]], rows.to_tensor(default_value: 9, shape: [2, 3]).value
    assert_equal [["a"], [""]], Tf::Ragged.constant([["a"], []]).to_tensor.value
    assert_refused(/shape must have 2 sizes/) { rows.to_tensor(shape: [1]) }
    assert_refused(/negative size/) { rows.to_tensor(shape: [1, -5]) }
  end

  def test_new_values
    assert_equal [[2, 4], [], [6]], Tf::Ragged.map_flat_values(->(x, y) { x + y }, rows, rows).to_a
    assert_equal [%w[a b], [], %w[c]], rows.with_values(%w[a b c]).to_a
    assert_refused(/hold all of the values/) { nested.with_flat_values([1]) }
    assert_refused(/same rows/) { Tf::Ragged.map_flat_values(->(x, _) { x }, rows, rows[[2, 1, 0]]) }
  end

  def test_bad_partitions_are_refused_eagerly_and_traced
    {from_row_splits: {[] => /empty/, [1, 3] => /start at 0/, [0, 5, 3] => /decrease/, [0, 9] => /hold all/},
     from_row_lengths: {[4, -1] => /negative/, [1] => /hold all/},
     from_value_rowids: {[1, 0, 1] => /sorted/, [-1, 0, 0] => /from 0/, [0] => /hold all/}}.each do |maker, cases|
      traced = Tf.function(input_signature: [Tf::TensorSpec.new(nil, :int64)]) do |partition|
        Ragged.public_send(maker, [1, 2, 3], partition).to_tensor
      end
      cases.each do |partition, reason|
        assert_refused(reason) { Ragged.public_send(maker, [1, 2, 3], partition) }
        assert_refused(reason) { traced.call(partition) }
      end
    end
    assert_refused(/int32 or int64/) { Ragged.from_row_splits([1], Tf.constant([0.0, 1.0])) }
    assert_refused(/a row has a gap/) { Ragged.from_sparse(Tf::Sparse.from_dense([[0, 1]])) }
  end

  def test_dense_functions_say_what_to_do
    [-> { Tf.reduce_sum(rows) }, -> { Tf.constant(1) + rows }, -> { Tf.concat([rows, rows], 0) },
     -> { Tf.constant([rows]) }, -> { Tf.map_fn(:itself.to_proc, rows) }, -> { Tf::Variable.new(rows) },
     -> { Tf.scan(->(a, _) { a }, [rows, rows]) }].each { |call| assert_refused(/to_tensor/, &call) }
  end

  def test_a_range_takes_the_rows_that_it_takes_of_a_vector
    bounds = [nil, -9, -2, -1, 0, 2, 9]
    ranges = bounds.product(bounds, [true, false]).map { Range.new(*_1) }
    expected = ranges.map { |range| NESTED.values_at(*Tf.range(3)[range].value) }
    traced = Tf.function(input_signature: [Tf::RaggedTensorSpec.new([nil] * 3, :int32)]) do |x|
      ranges.each_slice(5).map { x[_1.first] }
    end

    assert_equal expected, ranges.map { nested[_1].to_a }
    assert_equal expected.each_slice(5).map(&:first), traced.call(nested).map(&:to_a)
    assert_equal 2, Tf.function { |x| x[1..].shape.first }.call(rows).value
  end

  def test_a_tensor_as_an_index
    specs = [Tf::RaggedTensorSpec.new([nil] * 3, :int32, row_splits_dtype: :int32), Tf::TensorSpec.new([], :int32)]
    both = ->(x, index) { [x[index], x[index..], x[..index]] }

    [both, Tf.function(input_signature: specs, &both)].each do |way|
      (-3..2).each do |index|
        assert_equal [NESTED[index], NESTED[index..], NESTED[..index]], way.call(nested, Tf.constant(index)).map(&:to_a)
      end
      [-4, 3].each { |index| assert_raises(Tf::InvalidArgumentError) { way.call(nested, Tf.constant(index)) } }
    end
  end

  def test_false_is_no_row
    assert_refused(/expected an Array at depth 1, got false/) { Tf::Ragged.constant([[true], false]) }
  end

  def test_equality_and_text
    refute_equal rows, Tf::Ragged.constant([[1], [2], [3]])
    refute_equal rows, Tf::Ragged.constant(ROWS, dtype: :int64)
    assert_equal "#<TensorFlow::RaggedTensor shape=[3, nil] dtype=:int32 [[1, 2], [], [3]]>", rows.inspect
    assert_includes Tf::Ragged.constant([[*1..999], []]).inspect, "[[1, 2, 3, ..., 997, 998, 999], []]"
    assert_equal '{"rows":[[1,2],[],[3]]}', JSON.generate(rows:)
  end

  def test_specs_convert
    spec = Tf::RaggedTensorSpec.new([nil, nil, 2], :float, ragged_rank: 1, row_splits_dtype: :int32, name: "x")

    assert_equal [[[1.0, 2.0]], []], spec.convert([[[1, 2]], []]).to_a
    assert_equal [[1, nil, 2], :int32], spec.convert([[]]).then { [_1.shape, _1.row_splits.dtype] }
    assert_equal [[[0.0, 0.0]]], spec.convert(Tf.zeros([1, 1, 2], :float)).to_a
    assert_refused(/\Ax: expected .*ragged_rank=1.*got .*ragged_rank=2/) { spec.convert(nested) }
    assert_refused(/axis 1 must have size 2/) { Tf::RaggedTensorSpec.new([nil, 2], :int32).convert(ROWS) }
    assert_refused(/ragged_rank nil/) { Tf::RaggedTensorSpec.new(nil) }
    assert_equal Tf::RaggedTensorSpec.new([3, nil], :int32), Tf::RaggedTensorSpec.from_value(rows)
    refute spec.compatible?(rows.to_sparse)
    refute Tf::TensorSpec.new(nil, :int32).compatible?(rows)
  end
end
