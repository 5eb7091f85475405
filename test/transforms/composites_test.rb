# frozen_string_literal: true

require "test_helper"
require "yaml"

# Ragged and sparse tensors in functions, branches, loops, gradients and stored data.
class CompositesTest < Minitest::Test
  Pair = Struct.new(:rows, :scale)

  def ragged(rows) = Tf::Ragged.constant(rows)
  def sparse(dense) = Tf::Sparse.from_dense(dense)
  def double(rows) = rows.with_flat_values(rows.flat_values * 2)

  def test_new_values_need_no_new_trace
    function = Tf.function { |pair, bag:| {rows: double(pair.rows), bag:} }

    [[[[1], [2, 3]], [0, 1]], [[[], [4]], [2, 3]]].each do |rows, dense|
      result = function.call(Pair.new(ragged(rows), 2), bag: sparse(dense))

      assert_equal({rows: double(ragged(rows)), bag: sparse(dense)}, result)
    end
    assert_equal 1, function.trace_count
  end

  def test_a_signature_converts_and_keeps_what_it_knows_of_shapes
    specs = [Tf::RaggedTensorSpec.new([nil, nil], :int32), {bag: Tf::SparseTensorSpec.new([nil, 2])}]
    shapes = []
    function = Tf.function(input_signature: specs) do |rows, more|
      shapes << rows.shape << more[:bag].shape << Tf::Sparse.to_dense(more[:bag]).shape
      [rows[-1], rows[1..], more[:bag]]
    end
    results = function.call([[1], [2, 3]], {bag: [[0, 1]]})

    assert_equal [Tf.constant([2, 3]), ragged([[2, 3]]), sparse([[0.0, 1.0]])], results
    assert_equal [5], function.concrete_function.call(ragged([[5]]), sparse([[1.0, 0.0]])).first.value
    assert_equal [[nil, nil], [nil, 2], [nil, 2]], shapes
    assert_refused(/do not match/) { function.call([[1]]) }
  end

  def test_reduced_retracing_covers_new_shapes
    function = Tf.function(reduce_retracing: true) { |rows, bag| [rows.nrows, Tf::Sparse.to_dense(bag)] }

    (1..6).each do |size|
      assert_equal [size, [1] * size], function.call(ragged([[1]] * size), sparse([1] * size)).map(&:value)
    end
    assert_equal 3, function.trace_count
  end

  def test_branches_may_differ_in_shape
    choose = Tf.function do |first|
      rows, bag = Tf.cond(first, -> { [ragged([[1]]), sparse([1])] }, -> { [ragged([[], [2, 3]]), sparse([0, 2])] })
      [rows, Tf::Sparse.to_dense(bag)]
    end

    assert_equal [[[1]], [1]], choose.call(Tf.constant(true)).map(&:value)
    assert_equal [[[], [2, 3]], [0, 2]], choose.call(Tf.constant(false)).map(&:value)
    mixed = Tf.function { |first| Tf.cond(first, -> { ragged([[[1]]]) }, -> { sparse([1]) }) }
    assert_refused(/same structure/) { mixed.call(Tf.constant(true)) }
  end

  def test_loops_let_the_number_of_values_change
    grow = lambda do |i, rows|
      [i + 1, Tf::RaggedTensor.from_row_splits(Tf.repeat(rows.values, 2, axis: 0), rows.row_splits * 2)]
    end
    run = ->(rows) { Tf.while_loop(->(i, _) { i < 2 }, grow, [0, rows]).last }

    [run, Tf.function(&run)].each { assert_equal [[1] * 4, []], _1.call(ragged([[1], []])).to_a }
  end

  def test_a_loop_that_changes_the_shape_needs_an_invariant
    grow = ->(bag) { sparse(Tf.pad(Tf::Sparse.to_dense(bag), [[1, 0]])) }
    run = Tf.function do |bag, shape_invariants|
      Tf::Sparse.to_dense(Tf.while_loop(->(_) { true }, grow, [bag], shape_invariants:, maximum_iterations: 2).first)
    end

    assert_equal [0, 0, 1], run.call(sparse([1]), [[nil]]).value
    assert_refused(/shape \[1\] becomes \[2\]/) { run.call(sparse([1]), nil) }
  end

  def test_a_gradient_has_the_places_of_its_source
    loss = ->(rows, bag) { (rows.to_tensor**2).sum + (Tf::Sparse.to_dense(Tf::Sparse.reorder(bag)) * [1, 3]).sum }

    [loss, Tf.function(&loss)].each do |function|
      assert_silent do
        assert_equal [ragged([[2.0], [4.0, 6.0]]), sparse([0.0, 3.0])],
                     gradient_of(ragged([[1.0], [2.0, 3.0]]), sparse([0.0, 5.0])) { |*all| function.call(*all) }
      end
    end
    assert_equal [[0.0], [2.0]], gradient_of(ragged([[1.0], [2.0]])) { double(_1[1..]) }.to_a
  end

  def test_graphs_give_them_and_their_gradients
    graph = Tf::Graph.new
    lengths = graph.as_default { Tf.placeholder(:int64, [nil]) }
    fetches = graph.as_default do
      rows = Tf::RaggedTensor.from_row_lengths(Tf.constant([1.0, 2.0]), lengths)
      [rows, *Tf.gradients(rows.to_tensor * 3, rows)]
    end

    assert_equal [[[], [1.0, 2.0]], [[], [3.0, 3.0]]],
                 Tf::Session.new(graph).run(fetches, feed: {lengths => [0, 2]}).map(&:to_a)
  end

  def test_map_fn_refuses_to_stack_their_components
    assert_refused(/dense tensors only/, Tf::UnimplementedError) do
      Tf.map_fn(method(:sparse), [[1], [2]], fn_output_signature: Tf::SparseTensorSpec.new([1], :int32))
    end
  end

  def stored
    [Tf::Ragged.constant([[%w[a], []], []], row_splits_dtype: :int32), sparse([[0.0, 1.5]]),
     Tf::RaggedTensorSpec.new([nil, nil, 2], :int64, ragged_rank: 1, name: "x"), Tf::SparseTensorSpec.new([nil, 4])]
  end

  # rubocop:disable Security/MarshalLoad
  def test_stored_data_of_the_first_format_opens
    samples = "#{ROOT}/test/fixtures/stored/composites"
    classes = [Tf::Tensor, *stored.map(&:class)]

    assert_equal stored, Marshal.load(File.binread("#{samples}.marshal"))
    assert_equal stored, YAML.safe_load_file("#{samples}.yml", permitted_classes: classes)
    assert_equal stored, Marshal.load(Marshal.dump(stored))
    assert_equal stored, YAML.safe_load(YAML.dump(stored), permitted_classes: classes)
  end

  def test_a_concrete_function_takes_only_the_shape_that_it_traced
    mean = Tf.function { |scale, bag:| scale * bag.values.sum / bag.shape[0] }
    concrete = mean.concrete_function(Tf.constant(1.0), bag: sparse([2.0, 0.0]))
    longer = sparse([8.0, 0.0, 0.0, 0.0])

    assert_equal [4, 4], [concrete.call(1, sparse([0.0, 8.0])), concrete.call(1, [[1]], [8], [2])].map(&:value)
    assert_refused(/expected .*shape=\[2\].*got .*shape=\[4\]/) { concrete.call(1, longer) }
    assert_refused(/axis 0 must have size 2/) { concrete.call(1, *longer.components) }
  end

  def test_stored_data_is_checked
    bytes = Marshal.dump(ragged([[7], [8, 9]]))

    assert_refused(/damaged/, Tf::DataLossError) { Marshal.load(bytes.sub([0, 1, 3].pack("q*"), [0, 1, 5].pack("q*"))) }
    assert_refused(/version 2/, Tf::DataLossError) { Marshal.load(bytes.sub("i\x06", "i\a")) }
  end
  # rubocop:enable Security/MarshalLoad
end
