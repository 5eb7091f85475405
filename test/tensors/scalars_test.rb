# frozen_string_literal: true

require "test_helper"

class ScalarsTest < Minitest::Test
  def test_only_an_integer_scalar_is_an_index
    assert_equal %w[b c], [%w[a b c][Tf.constant([0.1, 0.9]).argmax], %w[a b c].fetch(Tf::Variable.new(-1))]
    assert_equal [2, 3], Tf.range(5)[2..Tf.constant(3)].value
    [1.0, true, "1", [1]].each { |value| assert_refused(/only an integer scalar/) { %w[a b][Tf.constant(value)] } }
    assert_equal [1, 1.5], [Integer(Tf.constant(1.5)), Float(Tf.constant(1.5))]
  end

  def test_a_scalar_matches_the_ranges_that_its_value_does
    ranges = [0..1, 1...2, 0.5..1.5, 1.5.., ..0.5, -Float::INFINITY..1, -1..300, 0..(2**70), (1/2r)..2, "a".."z"]
    ranges.product(%i[uint8 int64 float], [0, 1, 2]) do |range, dtype, number|
      assert_equal range.cover?(number), (Tf.constant(number, dtype:) in ^range), "#{number} (#{dtype}) in #{range}"
    end
    assert_refused(/a scalar and a list/) { Tf.constant([1]) in 0..2 }
    assert_refused(/0.5/) { 0.5 * Tf.constant(1) }
  end

  def test_a_scalar_is_a_number
    [Tf.constant(2.625), Tf::Variable.new([2.625])].each do |x|
      assert_equal "[3, 2.63, 2.62, 2, 3, 2.7, (21/8), 0.2625e1]",
                   [x.round, x.round(2), x.round(2, half: :even), x.floor, x.ceil, x.ceil(1), x.to_r, x.to_d].inspect
    end
    assert_equal 1, [Tf.constant(2.5), Tf.constant(1), 3].min.value
    assert_refused(/use Tf.round/) { Tf.constant([1.5, 2.5]).round }
  end

  def test_tensors_stay_keys_by_identity
    first, second = Array.new(2) { Tf.constant(1) }

    assert_equal [first, 2], [second, {first => 1, second => 2}.size]
  end

  def test_equality_with_a_plain_value_warns_once_for_each_line
    output, errors, = run_ruby(<<~RUBY)
      require "tensorflow"
      zero = Tf.constant(0)
      3.times { print zero == 0 }
      print [0].include?(Tf::Variable.new(0))
      Tf.function { |x| x.tap { print x != 0 } }.call(zero)
      [nil, :none, zero, Tf.constant(1)].each { zero == _1 }
      zero.reshape(1)[Tf.constant([0])]
    RUBY
    lines = errors.lines.map { _1[/\A-e:(\d+): warning: .*`eq`.*`value`/, 1].to_i - PRELUDE.lines.size }

    assert_equal ["#{"false" * 4}true", [3, 4, 5]], [output, lines], errors
  end
end
