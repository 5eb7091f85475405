# frozen_string_literal: true

require "test_helper"

class SparseTest < Minitest::Test
  DENSE = [[0.0, 5.0, 0.0], [7.0, 0.0, 0.0]].freeze

  def sparse = Tf::SparseTensor.new([[0, 1], [1, 0]], [5.0, 7.0], [2, 3])
  def unordered = Tf::SparseTensor.new(dense_shape: [2, 3], indices: [[1, 0], [0, 1]], values: [7.0, 5.0])

  def test_to_and_from_dense
    assert_equal sparse, Tf::Sparse.from_dense(DENSE)
    [DENSE, ["", "a"], [false, true], [[0, 0]]].each do |dense|
      assert_equal dense, Tf::Sparse.to_dense(Tf::Sparse.from_dense(dense)).value
    end
    assert_equal [[0.0, 0.0]], Tf::Sparse.to_dense(Tf::SparseTensor.new([], [], [1, 2])).value
  end

  def test_order
    assert_equal sparse, unordered
    refute_equal sparse, sparse.with_values([7.0, 5.0])
    assert_refused(/out of order/) { Tf::Sparse.to_dense(unordered) }
    assert_equal DENSE, Tf::Sparse.to_dense(Tf::Sparse.reorder(unordered)).value
  end

  def test_products_on_either_side
    square = Tf.reshape(Tf.range(9.0), [3, 3])
    other = Tf::Sparse.from_dense(square - 4)

    [false, true].product([false, true]) do |adjoint_a, adjoint_b|
      options = {adjoint_a:, adjoint_b:}

      assert_close Tf.matmul(square - 4, square, **options), Tf::Sparse.sparse_dense_matmul(other, square, **options)
      assert_close Tf.matmul(square, square - 4, **options), Tf::Sparse.sparse_dense_matmul(square, other, **options)
    end
  end

  def test_bad_indices_are_refused_eagerly_and_traced
    make = ->(indices) { Tf::SparseTensor.new(indices, [1], [2, 2]) }
    traced = Tf.function(input_signature: [Tf::TensorSpec.new(nil, :int64)]) { Tf::Sparse.to_dense(make.call(_1)) }

    {[[0, 2]] => /outside/, [[-1, 0]] => /outside/, [[0]] => /a column for each axis/,
     [[0, 0], [0, 1]] => /a row for each value/}.each do |indices, reason|
      [make, traced].each { |function| assert_refused(reason) { function.call(indices) } }
    end
    assert_refused(/negative/) { Tf::SparseTensor.new([], [], [-1]) }
    assert_refused(/indices, values and dense_shape/, ArgumentError) { Tf::SparseTensor.new([[0]], [1]) }
  end

  def test_dense_and_sparse_functions_refuse_each_others_tensors
    assert_refused(/Tf::Sparse.to_dense/) { Tf.matmul(sparse, [[1.0]]) }
    assert_refused(/expected a SparseTensor/) { Tf::Sparse.to_dense(DENSE) }
  end

  def test_text
    assert_equal "#<TensorFlow::SparseTensor shape=[2, 3] dtype=:float indices=[[0, 1], [1, 0]] values=[5.0, 7.0]>",
                 sparse.inspect
    assert_equal '{"indices":[[0,1],[1,0]],"values":[5.0,7.0],"dense_shape":[2,3]}', sparse.to_json
  end

  def test_specs_convert
    spec = Tf::SparseTensorSpec.new([nil, 3])

    assert_equal [sparse] * 2, [spec.convert([[0, 5, 0], [7, 0, 0]]), spec.convert(sparse)]
    assert_refused(/expected .*\[nil, 3\].*got .*\[1\]/) { spec.convert(Tf::Sparse.from_dense([1.0])) }
  end
end
