# frozen_string_literal: true

require "test_helper"

# Some functions work around what a CPU kernel of TensorFlow does. Each test shows the raw op's
# behaviour, so a failure after an upgrade means that the workaround may go.
class KernelWorkaroundsTest < Minitest::Test
  Ops = Tf::RawOps
  DILATED = {strides: [1, 1, 1, 1], padding: "VALID", dilations: [1, 2, 2, 1]}.freeze

  def test_matrix_diag_infers_a_wrong_shape_from_an_unknown_length
    raw, ours = Tf::Graph.new.as_default do
      diagonal = Tf.placeholder(:float, [nil])
      [Ops.matrix_diag_v3(diagonal, 2, -1, -1, 0.0), Tf::Linalg.diag(diagonal, k: 2)]
    end

    refute_equal [nil, nil], raw.shape
    assert_empty ours.shape.to_a.compact
  end

  def test_reading_an_unassigned_variable_gives_an_empty_tensor
    handle = Tf.var_handle_op(:float, [2])

    assert_equal [0], Ops.read_variable_op(handle, dtype: :float).shape
  end

  # The kernels of oneDNN do take one, so this runs in a process without them.
  def test_the_gradient_kernel_of_conv2d_refuses_a_dilation
    _, errors, = run_ruby(<<~RUBY, env: {"TF_ENABLE_ONEDNN_OPTS" => "0"})
      require "tensorflow"
      filter = Tf.ones([2, 2, 1, 1], dtype: :float)
      Tf.device("CPU:0") do
        Tf::RawOps.conv2d_backprop_input([1, 3, 3, 1], filter, [[[[1.0]]]], **#{DILATED})
      end
    RUBY

    assert_match(/dilation rates.*InvalidArgumentError/m, errors)
  end

  # A dilated 2 by 2 filter would cover 3 by 3 pixels in one position. A plain one takes four.
  def test_the_gradient_kernel_of_a_depthwise_convolution_ignores_a_dilation
    filter = Tf.ones([2, 2, 1, 1], dtype: :float)
    upstream = Tf.ones([1, 2, 2, 1], dtype: :float)
    gradient = Tf.device("CPU:0") do
      Ops.depthwise_conv2d_native_backprop_input([1, 3, 3, 1], filter, upstream, **DILATED)
    end

    assert_equal [[1, 2, 1], [2, 4, 2], [1, 2, 1]], Tf.squeeze(gradient).value
  end

  def test_a_failed_cholesky_shows_no_old_memory
    matrices = [[[0.7, -0.4], [1.5, 0.1]]] * 50
    upper = Array.new(20) do
      Tf.fill([50, 2, 2], 7.0).sum
      GC.start(full_mark: false)
      Tf::Linalg.cholesky(matrices)[true, 0, 1].to_a
    end

    assert_equal [0.0], upper.flatten.uniq
  end

  def test_decode_raw_leaves_any_byte_in_a_bool
    assert_equal [1, 7], last_two_bytes(Ops.decode_raw("\x01\x07", out_type: :bool))
    assert_equal [1, 1], last_two_bytes(Tf::IO.decode_raw("\x01\x07", :bool))
  end

  private

  def last_two_bytes(tensor) = Tf::IO.serialize_tensor(tensor).value.bytes.last(2)
end
