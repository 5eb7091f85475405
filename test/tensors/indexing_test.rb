# frozen_string_literal: true

require "test_helper"

class IndexingTest < Minitest::Test
  ROWS = [[0, 1, 2], [3, 4, 5], [6, 7, 8]].freeze

  def matrix = Tf.constant(ROWS)

  def test_positions_and_ranges
    assert_equal [[0, 1, 2], [6, 7, 8], 5], [matrix[0], matrix[-1], matrix[1, -1]].map(&:value)
    assert_equal [[3, 4], [6, 7]], matrix[1.., 0...2].value
    assert_equal [[0, 3, 6], [2, 5, 8]], [matrix[true, 0], matrix[:ellipsis, -1]].map(&:value)
    assert_equal [[1, 3, 3], [3, 1, 3]], [matrix[nil], matrix[true, nil]].map(&:shape)
    assert_equal [ROWS.values_at(0, 2), ROWS.reverse], [matrix[(0..).step(2)], matrix[(-1..0).step(-1)]].map(&:value)
  end

  def test_a_row_is_the_same_with_and_without_a_tape
    shapes = [[3], [3, 2], [3, 0], [3, 1, 2, 1, 2, 1, 2], [3, 140_000]]
    shapes.product(%i[float int64 bool string], [0, 2, -1, -3]) do |shape, dtype, position|
      next if dtype == :string && shape.last > 3

      numbers = Tf.range(shape.reduce(:*)).reshape(shape)
      tensor = dtype == :string ? Tf::Strings.as_string(numbers) : numbers.cast(dtype)
      expected = Tf.gather(tensor, position % 3)

      assert_equal [expected] * 2, [tensor[position], Tf::GradientTape.new.record { tensor[position] }]
    end
  end

  def test_ranges_select_what_an_array_would
    items = [*0...5]
    [nil, *-5..5].product([nil, *-6..6], [true, false]) do |first, last, exclusive|
      range = Range.new(first, last, exclusive)

      assert_equal items[range], Tf.constant(items)[range].value, range.inspect
    end
  end

  def test_gathers_and_masks
    assert_equal ROWS.values_at(2, 0), matrix[[2, 0]].value
    assert_equal [2, 5, 8], matrix[true, Tf.constant(-1)].value
    assert_equal [7, 8], matrix[matrix > 6].value
    assert_equal [[0, 2], [6, 8]], matrix[[true, false, true], [0, 2]].value
  end

  def test_refusals
    [3, -4, 2**70].each do |row|
      assert_refused(/index #{row} is out of range for axis 0 of shape \[3, 3\]/) { matrix[row] }
    end
    assert_refused(/not in \[0, 3\)/) { matrix[[3]] }
    assert_refused(/too many/) { matrix[0, 0, 0] }
    assert_refused(/too many/) { Tf.constant(1)[0] }
    assert_refused(/cannot index a tensor with 1.5/) { matrix[1.5] }
    assert_refused(/cannot iterate/) { Tf.constant(1).each(&:itself) }
  end

  def test_with_unknown_dimensions
    input_signature = [Tf::TensorSpec.new([nil, nil], :int32)]
    function = Tf.function(input_signature:) { |x| [x[-1], x[1.., 0], x[[-1]]] }

    assert_equal [[6, 7, 8], [3, 6], [[6, 7, 8]]], function.call(matrix).map(&:value)
  end
end
