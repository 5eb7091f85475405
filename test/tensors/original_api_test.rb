# frozen_string_literal: true

require "test_helper"
require "pathname"

class OriginalApiTest < Minitest::Test
  def test_constant
    assert_equal [[1, 2], [3, 4]], Tf.constant([1, 2, 3, 4], shape: [2, 2]).value
    assert_equal [7, 7], Tf::Tensor.new(7, shape: [2]).value
    assert_refused(/Reshape/) { Tf.constant([1, 2, 3], shape: [2, 2]) }
  end

  def test_convert_to_tensor
    tensor = Tf.constant(1)

    assert_same tensor, Tf.convert_to_tensor(tensor)
    assert_refused(/expected float, got a tensor of int32/) { Tf.convert_to_tensor(tensor, dtype: :float) }
  end

  def test_plain_values_everywhere
    assert_equal [3, -1, 2, false], %i[add subtract multiply equal].map { Tf.public_send(_1, 1, 2).value }
    assert_equal [4, 2.0, 0], [Tf.abs(-4), Tf.sqrt(4), Tf.zeros_like(4)].map(&:value)
    assert_equal [[11]], Tf.matmul([[1, 2]], [[3], [4]]).value
    assert_equal [[1], [2]], Tf.transpose([[1, 2]]).value
  end

  def test_division_and_remainders
    assert_equal [3, -3], (Tf.constant([7, -7]) / 2).value
    assert_equal [-3, -3.5, -4], %i[divide truediv floordiv].map { Tf.public_send(_1, -7, 2).value }
    assert_equal [2, 2, -1], [Tf.constant(-7) % 3, Tf.floormod(-7, 3), Tf.truncatemod(-7, 3)].map(&:value)
    assert_refused(/division by zero/) { Tf.divide(1, 0) }
  end

  def test_ranges_and_fills
    assert_equal [[0, 1], [1, 2], [1, 3]], [Tf.range(2), Tf.range(1, 3), Tf.range(1, 5, 2)].map(&:value)
    assert_tensor [0, 0], :int32, Tf.zeros([2])
    assert_tensor [1.0], :float, Tf.ones([1], dtype: :float)
    assert_tensor %w[a a], :string, Tf.fill([2], "a")
  end

  def test_readers
    tensor = Tf.constant([[1.5, 2]])

    assert_equal [2, 2, 8], [tensor.num_dims, tensor.element_count, tensor.byte_size]
    assert_equal [[3], 3, 3.0], Tf.constant(3).then { [_1.to_a, _1.to_i, _1.to_f] }
    assert_refused(/one real number/) { tensor.to_f }
    refute_respond_to tensor, :to_ary
  end

  def test_equality_is_true_or_false
    assert_equal Tf.constant([1, 2]), Tf.range(1, 3)
    [Tf.constant([1.0, 2.0]), Tf.constant([[1, 2]]), nil].each { |other| refute_equal Tf.range(1, 3), other }
    capture_io { refute_equal Tf.range(1, 3), [1, 2] }
  end

  def test_operators
    x = Tf.constant([1, 2])

    assert_equal [[1, 4], [-1, -2], [0, 2], [3, 2], [2, 1], [-2, -3]], [x**2, -x, x & 2, x | 2, x ^ 3, ~x].map(&:value)
    assert_equal [[true, false]] * 4, [x < 2, x <= 1, x.eq(1), ~(x > 1) & x.ne(2)].map(&:value)
    assert_equal "ab", (Tf.constant("a") + "b").value
  end

  def test_chaining
    matrix = Tf.range(6).reshape([2, 3])

    assert_equal [[3, 5, 7], 5, 0, [2, 2]],
                 [matrix.sum(axis: 0), matrix.max, matrix.min, matrix.argmax(axis: 1)].map(&:value)
    assert_equal [[5, 14], [14, 50]], matrix.matmul(matrix.transpose).value
    assert_in_delta 2.5, matrix.cast(:float).mean.value
    assert_equal [[0, 1, 2], [3, 4, 5]], matrix.each.map(&:value)
  end

  def test_axis_lines_dimensions_up
    %i[float half].each do |dtype|
      sum = Tf.add(Tf.zeros([1, 2, 1, 2], dtype:), [1, 2], axis: 1)

      assert_tensor [[[[1.0, 1.0]], [[2.0, 2.0]]]], dtype, sum
    end
    assert_equal [[2, 3]], Tf.multiply([[1, 1]], [2, 3], axis: -1).value
    assert_refused(/\[1\] does not match.*\[2, 2\]/) { Tf.subtract(Tf.ones([2, 2]), [1], axis: 0) }
  end

  def test_calls_of_the_earlier_gem
    assert_equal [[1.0, 0.0], [0.0, 1.0]], Tf.eye(2).value
    assert_in_delta Time.now.to_f, Tf.timestamp.value, 60
    Dir.mktmpdir do |folder|
      path = Pathname(folder) + "é a.jpg"
      Tf::IO.write_file(path, Tf::Image.encode_jpeg(Tf.zeros([4, 4, 3], dtype: :uint8)))
      bytes = Tf::IO.read_file(path)

      assert_equal [true, true], [Tf::IO.is_jpeg(bytes), Tf::Image.is_jpeg(bytes)].map(&:value)
      assert_equal [2, 2, 3], Tf::Image.resize(Tf::Image.decode_jpeg(bytes), [2, 2]).shape
      assert_refused(/absent/, Tf::NotFoundError) { Tf::IO.read_file("#{folder}/absent") }
    end
  end

  def test_errors_name_the_op_and_the_shapes
    assert_refused(/MatMul.*float\[1, 2\], float\[1, 2\]/) { Tf.matmul([[1.0, 2.0]], [[1.0, 2.0]]) }
    assert_operator Tf::Error, :<, StandardError
  end
end
