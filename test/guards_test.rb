# frozen_string_literal: true

require "test_helper"

# Calls on which TensorFlow itself would abort, read out of bounds or silently do harm.
class GuardsTest < Minitest::Test
  HELPERS = <<~RUBY
    Raw = Tf::RawOps
    def floats(*shape) = Tf.ones(shape, dtype: :float).then { $hide_shapes ? hidden(_1) : _1 }
    def hidden(x) = Tf::IO.parse_tensor(Tf::IO.serialize_tensor(x), x.dtype)
    def window(rank) = {strides: [1] * rank, padding: "VALID"}
    def strided(axes) = {strides: [1, *[3] * axes, 1], padding: "VALID"}
    def bytes(count, dtype, shape) = Tf::Tensor.from_binary(2.chr * count, dtype:, shape:)
    def identity = Tf.function { |x| x }.concrete_function(Tf::TensorSpec.new([], :float))
    def variable = $variable
    def session = $session
  RUBY

  # Each call, and what its error must mention.
  SIZES = {
    "Tf.zeros([-1])" => /-1|>= 0/,
    "Tf.zeros([2**40, 2**40])" => /too (many|large)|more than|overflow/i,
    "Tf.zeros([2**40, 2**40, 0])" => /too (many|large)|more than|overflow/i,
    "Tf.zeros([1] * 254)" => /rank 254/,
    "Tf::IO.parse_example(Tf.as_string(floats(4)), {x: Tf::IO::FixedLenFeature.new([2**62], :int64)})" =>
      /too short|too large|overflow/,
    "Tf::IO.parse_single_example(Tf::IO.serialize_example(x: 1), {x: Tf::IO::FixedLenFeature.new([2**40], :int64)})" =>
      /too short/,
    "Tf::IO.parse_example(Tf.as_string(floats(2**18)), {x: Tf::IO::FixedLenFeature.new([2**22], :float, " \
    "default_value: Tf.zeros([2**22], dtype: :float))})" => /OOM/,
    "Tf.reshape(floats(1), [1] * 254)" => /254/,
    "Tf.ensure_shape(floats(1), [2**40, 2**40])" => /too many/,
    "Tf.var_handle_op(:float, [1] * 254)" => /rank 254/,
    "Tf::Sparse.sparse_dense_matmul(Tf::SparseTensor.new([], [], [2**62, 1]), floats(1, 2))" => /too large/,
    "Tf::Keras::Layers::CategoryEncoding.new(2**62).call([[2, 1], [0, 2]])" => /too large/,
    "Raw.serialize_many_sparse(*Tf::SparseTensor.new([], [], [2**62, 1]).components)" => /too many rows/,
    "bytes(0, :float, [0, -1])" => /negative/,
    "bytes(4, :float, [1000])" => /takes 4000 bytes/,
    "bytes(24, :string, [])" => /no binary form/,
    "bytes(64, :variant, [])" => /no binary form/,
    "bytes(64, :resource, [])" => /no binary form/,
    "bytes(1, :bool, [])" => /0 or 1/
  }.freeze

  ARGUMENTS = {
    "Raw.neg(floats(1), floats(1))" => /input/,
    "Raw.add_n(inputs: [])" => /AddN/,
    "Raw.neg(x: nil)" => /nil/,
    "Raw.neg(x: floats(1), bogus: true)" => /no input or attr :bogus/,
    "session.run('absent')" => /no "absent"/,
    "session.run('x', feed: {'xx' => 1.0})" => /no "xx"/,
    "Tf.unstack(floats(2), axis: 5)" => /axis 5|needs num/,
    "Raw.unpack(value: floats(2), num: 2**31 - 1)" => /above the limit/,
    "Raw.rfft(input: floats(4), fft_length: [0])" => /fft_length must be positive/,
    "Raw.partitioned_call([floats], Tout: [], f: identity)" => /f must take/,
    "Raw.stateful_partitioned_call([floats], Tout: [], f: identity)" => /f must take/,
    "Raw.kmeans_plus_plus_initialization(floats(3, 2) / 0, 3, 1, 1)" => /loop for good/,
    "Raw.random_poisson_v2(shape: [1], rate: floats * 1e10, dtype: :int32)" => /fit int32/,
    "Tf::Signal.frame([1.0] * 4, Tf.size(floats(2)), 0, pad_end: true)" => /frame_step must be positive/,
    "Tf::Strings.ngrams(['a'], 2, pad_values: '', padding_width: floats(2))" => /padding_width must be a constant/,
    "Raw.conv2d_backprop_filter(floats(1, 3, 1, 1), [2, 2, 1, 1], floats(1, 1, 0, 1), **strided(2))" => /smaller than/,
    "Raw.conv3d_backprop_filter_v2(floats(1, 3, 3, 1, 1), [2, 2, 2, 1, 1], floats(1, 1, 1, 0, 1), **strided(3))" =>
      /smaller than/,
    "Raw.conv3d_backprop_input_v2([1, 3, 3, 1, 1], floats(2, 2, 2, 1, 1), floats(1, 1, 1, 0, 1), **strided(3))" =>
      /smaller than/,
    "Raw.conv3d_backprop_input_v2([1] * 5, floats(1, 1, 1, 1, 0), floats(1, 1, 1, 1, 0), **window(5))" => /is empty/,
    "Raw.conv3d_backprop_filter_v2(floats(*[1] * 5), [1, 1, 1, 1, 0], floats(1, 1, 1, 1, 0), **window(5))" =>
      /is empty/,
    "Tf::NN.max_pool3d(floats(1, 2, 2, 2, 1), 2**31 - 1, 1, :same)" => /too large/,
    "Raw.abort" => /end the process/,
    "Raw.resource_gather(variable.handle, [0], dtype: :double)" => /double/,
    "Raw.resource_apply_gradient_descent(variable.handle, floats.cast(:double), [1, 1])" => /double/,
    "variable.assign(floats(3))" => /shape/i
  }.freeze

  RANKS = [
    "Tf::NN.conv2d(floats(2, 2), floats(1, 1, 1, 1), 1, :valid)",
    "Raw.combined_non_max_suppression(floats(2), floats(2), 1, 1, 0.5, 0.5)",
    "Raw.crop_and_resize_grad_boxes(floats(0, 2, 2, 2), floats(0, 2, 2, 2), floats(0, 4), [[], []])",
    "Raw.dequantize(bytes(0, :quint8, [0]), floats(2, 0), floats(0), axis: 0)",
    "Raw.unbatch_grad(floats(0), [[0, 0, 1]], floats, 2)",
    "Tf.transpose(Tf.as_string(floats(*[2] * 9)))",
    "Raw.lrn_grad(floats(2, 2, 2, 2), floats(2, 2, 2, 2), floats(2))",
    "Raw.quantized_instance_norm(bytes(2, :quint8, [2]), 0.0, 1.0)",
    "Raw.parse_example([''], [''], [['a', 'b']], [], [], sparse_types: [:string], dense_shapes: [])",
    "Raw.lstm_block_cell(*Array.new(8) { floats })",
    "Raw.fake_quant_with_min_max_vars_per_channel(floats, floats, floats)",
    "Raw.fake_quant_with_min_max_vars_per_channel_gradient(floats, floats, floats, floats)",
    *{conv2d: 4, depthwise_conv2d_native: 4, conv3d: 5}.flat_map do |op, rank|
      ["Raw.#{op}(floats(2, 2), floats(2, 2), **window(#{rank}))",
       "Raw.#{op}_backprop_input#{"_v2" if rank == 5}([1] * #{rank}, floats(2), floats(2), **window(#{rank}))",
       "Raw.#{op}_backprop_filter#{"_v2" if rank == 5}(floats(2), [1] * #{rank}, floats(2), **window(#{rank}))"]
    end,
    "Raw.conv(floats(2), floats(2), **window(4))",
    "Raw.avg_pool_grad([1] * 4, floats(2), ksize: [1] * 4, **window(4))",
    "Raw.avg_pool3d_grad([1] * 5, floats(2), ksize: [1] * 5, **window(5))"
  ].to_h { |call| [call, /rank|dim/i] }.freeze

  CALLS = SIZES.merge(ARGUMENTS, RANKS).freeze
  MODES = {
    eagerly: "call.call",
    traced: "Tf.function { call.call }.call",
    traced_with_unknown_shapes: "Tf.function { ($hide_shapes = true) && call.call }.call"
  }.freeze

  MODES.to_a.product([false, true]) do |(mode, attempt), onednn|
    define_method(:"test_refusals_#{mode}#{"_with_onednn" if onednn}") do
      CALLS.zip(outcomes(attempt, onednn)) do |(call, pattern), (message, next_result)|
        assert_match pattern, message, call
        assert_equal 3, next_result, "the call after #{call}"
      end
    end
  end

  # With oneDNN the same error comes only after its allocator has waited ten seconds.
  def test_a_failed_allocation
    assert_equal ["TensorFlow::ResourceExhaustedError", 3] * 2, in_child(<<~RUBY)
      call = -> { Tf.zeros([2**50]) }
      [call, Tf.function(&call)].flat_map { [(_1.call rescue $!.class.name), Tf.add(1, 2).value] }
    RUBY
  end

  def test_a_negative_thread_count
    assert_equal ["TensorFlow::InvalidArgumentError", 3],
                 in_child("[(Tf.configure(threads: -1) rescue $!.class.name), Tf.add(1, 2).value]")
  end

  private

  # Each call's error message and the next call's result. oneDNN always logs, so stderr is not checked.
  def outcomes(attempt, onednn)
    output, errors, status = run_ruby(script(attempt, onednn))

    assert_predicate status, :success?, "#{CALLS.keys[output.lines.size]}\n#{errors[0, 2000]}"
    output.lines.map { |line| JSON.parse(line) }
  end

  def script(attempt, onednn)
    <<~RUBY
      require "json"
      require "tensorflow"
      Tf.configure(onednn: #{onednn})
      #{HELPERS}
      $variable = Tf::Variable.new([1.0, 2.0])
      $session = Tf::Session.new(Tf::Graph.new.tap { _1.as_default { Tf.placeholder(:float, name: "x") } })
      $stdout.sync = true
      [#{CALLS.keys.map { |call| "-> { #{call} }" }.join(",\n")}].each do |call|
        #{attempt}
        puts JSON.generate(["accepted"])
      rescue Tf::Error => e
        puts JSON.generate([e.message, Tf.add(1, 2).value])
      end
    RUBY
  end
end
