# frozen_string_literal: true

require "test_helper"

# Which Arrays are tuples, and which are tables with something wrong in them.
class TablesTest < Minitest::Test
  Dataset = Tf::Data::Dataset
  HEADER = %w[a b c d].freeze

  def rows(count, width = 4) = Array.new(count) { |index| [index + 0.5] * width }
  def first_of(value) = Dataset.from_tensor_slices(value).first.map(&:value)

  def assert_named(pattern, value)
    message = assert_raises(Tf::InvalidArgumentError) { Dataset.from_tensor_slices(value) }.message

    assert_match pattern, message
    assert_operator message.size, :<, 300
  end

  def test_a_header_row_is_named
    [3, 15, 1000].each { |count| assert_named(/row 0 is \["a", "b", "c", "d"\].*header/, [HEADER, *rows(count)]) }
    assert_named(/row 0 .*header/, [HEADER.map(&:to_sym), *rows(20)])
    assert_named(/row 0 .*header/, [%w[name age], ["Ann", 30], ["Bo", 40]])
    assert_named(/row 0 is "price".*header/, ["price", 1, 2])
    assert_named(/row 0 .*header/, {x: [HEADER, *rows(20)]})
    assert_named(/row 0 .*header/, [[HEADER, *rows(20)], [0] * 21])
  end

  def test_an_odd_row_is_named_wherever_it_is
    [HEADER, [true] * 4, [1, "N/A", 3, 4], [[1]] * 4, [1, 2], [], 7, nil].product([1, 15, 16, 40]) do |odd, at|
      assert_named(/row #{at} |at \[#{at}\]/, rows(40).insert(at, odd))
    end
  end

  def test_a_short_wide_table_with_a_header_cannot_be_told_from_columns_and_warns
    assert_output(nil, /If the first is a header row/) do
      assert_equal ["a", 0.5, 1.5, 2.5], first_of([["a"] * 9, *rows(3, 9)])
    end
  end

  def test_a_column_of_names_beside_many_of_numbers_is_a_tuple
    assert_output(nil, /If the first is a header row/) do
      assert_equal ["id", *(0.5..19.5).step(1)], first_of([["id"] * 784, *rows(20, 784)])
    end
  end

  def test_a_tuple_of_few_samples
    assert_silent { assert_equal [[0.5] * 4, 1, 2, 3], first_of([rows(2), [1, 1], [2, 2], [3, 3]]) }
    assert_output(nil, /If they are rows, row 3 is \["a", "b"\]/) do
      assert_equal [1, 2, 3, "a"], first_of([[1, 1], [2, 2], [3, 3], %w[a b]])
    end
  end

  def test_tuples_of_plain_arrays
    assert_silent do
      assert_equal ["a", 1], first_of([%w[a b], [1, 2]])
      assert_equal ["a", 1, 0.5], first_of([%w[a b], [1, 2], [0.5, 1]])
      assert_equal ["a", 1, 0.5, true], first_of([%w[a b], [1, 2], [0.5, 1], [true, false]])
      assert_equal [[0.5] * 4, 1, 2, 3], first_of([rows(9), [1] * 9, [2] * 9, [3] * 9])
      assert_equal ["a", 1] * 10, first_of([["a"] * 99, [1] * 99] * 10)
      assert_equal ["a", *[1] * 20], first_of([Tf.constant(["a"]), *[Tf.constant([1])] * 20])
      assert_equal [%i[a], %i[b]], Dataset.from_tensor_slices([{a: [1]}, {b: [3]}]).first.map(&:keys)
    end
  end

  def test_the_fields_of_one_record_are_a_tuple
    record = ["Ann", *1..99]

    assert_equal record, Dataset.from_tensors(record).first.map(&:value)
    assert_equal record, Dataset.from_enumerable([record]).first.map(&:value)
  end

  def test_records_and_other_mistakes_get_short_messages
    assert_named(/Array of Hashes.*one Hash of Arrays/, Array.new(1000) { {age: _1, plan: "pro"} })
    assert_named(/Array of Hashes/, [{age: 1}])
    assert_named(/Array of Hashes/, Array.new(1000) { {embedding: [1.0, 2.0]} })
    assert_named(/each row mixes Strings and numbers/, [["Ann", 30]] * 1000)
    assert_named(/first dimensions must agree.*\[2\], \[3\]/, (0...999).to_h { [_1, [1] * (_1 == 998 ? 3 : 2)] })
    assert_named(/a scalar has none/, Array.new(1000) { Tf.constant(_1) })
  end

  def test_a_keras_layer_names_a_header_row
    assert_refused(/row 0 .*header/) { Tf::Keras::Layers::Dense.new(1).call([HEADER, *rows(100)]) }
  end
end
