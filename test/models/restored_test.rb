# frozen_string_literal: true

require "test_helper"
require "timeout"

# A restored SavedModel among threads, interrupts and forks, and the fusing of its ops.
class RestoredModelTest < Minitest::Test
  SLOW = <<~RUBY
    now = -> { Process.clock_gettime(Process::CLOCK_MONOTONIC) }
    square = Tf::TensorSpec.new([nil, nil])
    Tf::SavedModel.save(Tf.function(input_signature: [square]) { |x| 400.times.reduce(x) { |y, _| y.matmul(x) } }, "chain")
    model = Tf.load_model("chain")
  RUBY

  def test_predictions_follow_the_variables_of_their_own_load
    one, other = Array.new(2) { load_fixture("churn") }
    one.variables.first.assign([[1], [1], [1], [1]])

    assert_equal [[4], [10]], [one, other].map { _1.predict(amounts: [[1] * 4], plan: [1])[:churn].value }
    assert_equal one.variables, one.trainable_variables
    assert_refused(/no object graph/, Tf::UnimplementedError) { load_fixture("legacy", tags: "gpu,serve").variables }
  end

  # Only a session frees such an array after each run.
  def test_a_tensor_array_of_tensorflow_one_needs_a_session
    echo = Tf.function(input_signature: [Tf::TensorSpec.new([1])]) do |x|
      handle, flow = Tf::RawOps.tensor_array_v3(size: 1, dtype: :float)
      flow = Tf::RawOps.tensor_array_write_v3(handle:, index: 0, value: x, flow_in: flow)
      Tf::RawOps.tensor_array_read_v3(handle:, index: 0, flow_in: flow, dtype: :float)
    end
    Dir.mktmpdir do |folder|
      model = Tf.load_model(Tf::SavedModel.save(echo, folder))

      assert_equal([[3], [4]], [3, 4].map { model.predict([_1])[:output_0].value })
      assert_refused(/resources of their own, with TensorArrayV3/, Tf::UnimplementedError) { model.variables }
    end
  end

  def test_a_trace_can_read_a_prediction_on_plain_values
    model = load_fixture("churn")
    scaled = Tf.function { |x| x * model.predict(amounts: [[1, 2, 3, 4]], plan: [1])[:churn].to_a.first }

    assert_equal 60, scaled.call(Tf.constant(2.0)).value
  end

  def test_fused_convolutions_give_what_the_plain_ops_do
    random = Random.new(1)
    endings = %i[relu relu6 elu sigmoid].product(%i[bias normalization], [1, 2])
    endings.each do |activation, shift, groups|
      filter = Tf::Variable.new(wave([random.rand(1..3), random.rand(1..3), 4 / groups, 6]))
      options = {strides: [1, random.rand(1..2), 1, 1], padding: %w[SAME VALID].sample(random:)}

      assert_same_when_loaded wave([2, 5, 6, 4]) do |x|
        Tf::RawOps.public_send(activation, shifted(Tf::RawOps.conv2d(x, filter, **options), shift))
      end
    end
  end

  def test_fused_products_give_what_the_plain_ops_do
    [false, true].product([false, true]) do |transpose_a, transpose_b|
      weights = Tf::Variable.new(wave(transpose_b ? [500, 300] : [300, 500]))

      assert_same_when_loaded wave(transpose_a ? [300, 3] : [3, 300]) do |x|
        Tf::NN.relu(shifted(Tf.matmul(x, weights, transpose_a:, transpose_b:), :bias))
      end
    end
  end

  def test_a_result_that_is_used_twice_is_neither_fused_away_nor_written_over
    weights = Tf::Variable.new(wave([400, 400]))

    assert_same_when_loaded wave([400, 400]) do |x|
      product = Tf.matmul(x, weights)
      sum = shifted(product, :bias)
      [Tf::NN.relu(sum), Tf.tanh(sum), product, Tf.tanh(x), x, weights.read_value]
    end
  end

  def test_a_timeout_ends_a_prediction_between_kernels_and_a_trap_does_not
    share, same, trapped = in_folder(<<~RUBY)
      #{SLOW}
      x = Tf.eye(256)
      whole = -now.() + (model.predict(x) && now.())
      cut = -now.() + ((Timeout.timeout(whole / 20) { model.predict(x) } rescue nil) ? 1e9 : now.())
      trapped = 0
      trap(:USR1) { trapped += 1 }
      sender = Thread.new { loop { Process.kill(:USR1, $$) && sleep(0.002) } }
      [cut / whole, model.predict(x)[:output_0] == x, trapped].tap { sender.kill }
    RUBY

    assert_operator share, :<, 0.6
    assert same
    assert_operator trapped, :>, 1
  end

  def test_a_larger_model_gives_the_same_for_a_small_batch_and_a_large_one
    table = Tf::Variable.new(wave([9, 4]))
    rows = ->(ids) { Tf::RawOps.resource_gather(table, ids, dtype: :float) }
    deep = ->(ids) { 20.times.reduce(rows.call(ids)) { |x, _| Tf.tanh(x + 0.1) } }
    model = exported(Tf::TensorSpec.new([nil], :int32), &deep)

    [[3], [*0..8], [5, 5]].each { |ids| assert_close deep.call(Tf.constant(ids)), model.predict(ids)[:output_0] }
  end

  def test_a_timeout_ends_a_loop
    endless = exported(Tf::TensorSpec.new([])) { |x| Tf.while_loop(->(i) { i < x }, ->(i) { (i + 1) % 8 }, [0.0]) }

    assert_raises(Timeout::Error) { Timeout.timeout(0.05) { endless.predict(9) } }
    assert_equal 3, endless.predict(3)[:output_0].value
  end

  def test_ten_models_start_no_more_threads_than_one
    one, ten = in_child(<<~RUBY)
      use = -> { Tf.load_model("#{MODELS}/churn").tap { _1.predict(amounts: [[1] * 4], plan: [1]) } }
      count = -> { sleep(0.1) && Dir.children("/proc/self/task").size }
      models = [use.()]
      [count.(), models.concat(Array.new(9) { use.() }) && count.()]
    RUBY

    assert_operator ten, :<=, one
  end

  def test_forked_children_share_the_weights
    megabytes = in_folder(<<~RUBY)
      weights, table = Array.new(2) { Tf::Variable.new(Tf.ones([2500, 5000], dtype: :float)) }
      score = Tf.function(input_signature: [Tf::TensorSpec.new([nil], :int32)]) do |ids|
        rows = Tf::RawOps.resource_gather(table, ids, dtype: :float)
        20.times.reduce(rows.matmul(weights, transpose_b: true).max) { |x, _| Tf.tanh(x) * 5000 }
      end
      Tf::SavedModel.save(score, "big")
      model = Tf.load_model("big")
      own = -> { File.read("/proc/self/smaps_rollup")[/Private_Dirty: +(\\d+)/, 1].to_i / 1024 }
      [1, 9, 1, 9].map { |batch| forked { own.() if model.predict([7] * batch)[:output_0].value > 4999 } }
    RUBY

    assert_operator megabytes.max, :<, 40
  end

  private

  def wave(shape) = Tf.reshape(Tf.sin(Tf.range(shape.reduce(:*)).cast(:float) * 1.7) * 2, shape)
  def in_folder(code) = Dir.mktmpdir { |folder| in_child("require 'timeout'; Dir.chdir(#{folder.inspect})\n#{code}") }

  def shifted(x, kind)
    vector = wave([x.shape.last])
    return Tf::RawOps.bias_add(x, vector) if kind == :bias

    statistics = [vector * 3, vector.abs]
    Tf::RawOps.fused_batch_norm_v3(x, vector, vector + 1, *statistics, is_training: false, epsilon: 0.1).first
  end

  def exported(spec, &)
    Dir.mktmpdir { |folder| Tf.load_model(Tf::SavedModel.save(Tf.function(input_signature: [spec], &), folder)) }
  end

  def assert_same_when_loaded(x, &block)
    model = exported(Tf::TensorSpec.from_tensor(x), &block)

    assert_kind_of Array, model.variables
    2.times do
      [block.call(x)].flatten.zip(model.predict(x).values) do |wanted, found|
        assert_operator (wanted - found).abs.max.to_f, :<, 1e-3
      end
    end
  end
end
