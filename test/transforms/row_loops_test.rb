# frozen_string_literal: true

require "test_helper"

class RowLoopsTest < Minitest::Test
  ADD = ->(sum, x) { sum + x }

  def test_map_fn
    each_way([[1, 2], [3, 4]]) do |run|
      assert_equal [3, 7], run.call { |x| Tf.map_fn(:sum.to_proc, x) }.value
      assert_equal [false, true], run.call { |x| Tf.map_fn(->(row) { row.sum > 3 }, x, dtype: :bool) }.value
      assert_equal [[2, 4], [6, 8]], run.call { |x| Tf.map_fn(->((a, b)) { a + b }, [x, x], dtype: :int32) }.value
    end
  end

  def test_map_fn_gives_a_structure
    signature = {low: :int32, text: Tf::TensorSpec.new([], :string)}
    each_way([[5, 2], [3, 4]]) do |run|
      result = run.call { |x| Tf.map_fn(->(row) { {text: "a", low: row.min} }, x, fn_output_signature: signature) }

      assert_equal({low: [2, 3], text: %w[a a]}, result.transform_values(&:value))
    end
  end

  def test_scan
    each_way([1, 2, 3]) do |run|
      assert_equal [1, 3, 6], run.call { |x| Tf.scan(ADD, x) }.value
      assert_equal [16, 15, 13], run.call { |x| Tf.scan(ADD, x, initializer: 10, reverse: true) }.value
      pairs = run.call { |x| Tf.scan(->((a, b), _) { [b, a + b] }, x, initializer: [Tf.constant(0), Tf.constant(1)]) }

      assert_equal [[1, 1, 2], [1, 2, 3]], pairs.map(&:value)
    end
    each_way([7]) { |run| assert_equal [7], run.call { |x| Tf.scan(ADD, x) }.value }
  end

  def test_no_rows
    each_way(Tf.zeros([0, 2])) do |run|
      assert_equal [0], run.call { |x| Tf.map_fn(:sum.to_proc, x) }.shape
      assert_equal [0, 2], run.call { |x| Tf.scan(ADD, x, initializer: [0, 0]) }.shape
    end
    assert_refused(/needs an initializer/) { Tf.scan(ADD, Tf.zeros([0])) }
  end

  def test_refusals
    each_way([1, 2, 3]) do |run|
      assert_refused(/different lengths/) { run.call { |x| Tf.map_fn(:first.to_proc, [x, x[1..]], dtype: :int32) } }
      assert_refused(/bool where int32.*fn_output_signature/) { run.call { |x| Tf.map_fn(->(row) { row > 1 }, x) } }
      assert_refused(/another structure/) { run.call { |x| Tf.map_fn(->(row) { row[:a] }, {a: x}) } }
      assert_refused(/the result of fn/) { run.call { |x| Tf.scan(->(sum, row) { Tf.stack([sum, row]) }, x) } }
      assert_refused(/rank 1 or more/) { run.call { |x| Tf.map_fn(:itself.to_proc, x[0]) } }
    end
  end

  def test_jacobian
    matrix = Tf::Variable.new([[1.0, 2], [3, 4], [5, 6]])
    unused = Tf::Variable.new(1.0)
    each_way([1.0, -1.0]) do |run|
      by_x, by_matrix, by_unused = run.call do |x|
        jacobian_of([x, matrix, unused]) { Tf::Linalg.matvec(matrix, x) }
      end

      assert_close matrix, by_x
      assert_close Tf.expand_dims(Tf.eye(3), -1) * [1, -1], by_matrix
      assert_nil by_unused
    end
  end

  def test_a_hessian
    each_way([1.0, 2.0]) do |run|
      hessian = run.call { |x| jacobian_of(x) { gradient_of(x) { x[0] * x[0] * x[1] } } }

      assert_close [[4, 2], [2, 0]], hessian
    end
  end

  def test_jacobian_of_a_scalar_and_of_nothing
    x = Tf.constant(3.0)

    assert_close(6, jacobian_of(x) { x * x })
    assert_close([0, 0], jacobian_of(x, unconnected_gradients: :zero) { Tf.constant([1.0, 2]) })
  end

  def test_batch_jacobian
    each_way([[1.0, 2], [3, 4], [5, 6]]) do |run|
      found = run.call { |x| batch_jacobian_of(x) { x * x[true, ..0] } }

      assert_close [[[2, 0], [2, 1]], [[6, 0], [4, 3]], [[10, 0], [6, 5]]], found
      assert_refused(/same batch size/) { run.call { |x| batch_jacobian_of(x) { x[1..] } } }
    end
  end

  private

  # Yields a lambda that runs its block on the input: eagerly, traced, and traced for any number of rows.
  def each_way(input)
    x = Tf.convert_to_tensor(input)
    open_spec = Tf::TensorSpec.new([nil, *x.shape.drop(1)], x.dtype)
    yield ->(&block) { block.call(x) }
    yield ->(&block) { Tf.function(&block).call(x) }
    yield ->(&block) { Tf.function(input_signature: [open_spec], &block).call(x) }
  end

  def jacobian_of(sources, **options, &)
    tape = Tf::GradientTape.new
    tape.watch(sources)
    tape.jacobian(tape.record(&), sources, **options)
  end

  def batch_jacobian_of(source, &)
    tape = Tf::GradientTape.new
    tape.watch(source)
    tape.batch_jacobian(tape.record(&), source)
  end
end
