# frozen_string_literal: true

require "test_helper"
require_relative "../support/big_table"

# An update of a table's rows in place, beside all else that may use the table or the step.
class RowUpdatesTest < Minitest::Test
  include BigTable

  def step_on(table, optimizer = Optimizers::SGD.new(1.0))
    Tf.function { |ids| descend(optimizer, table) { Tf.gather(table, ids) }.then { nil } }
  end

  def test_xla_can_call_a_step_that_was_traced_without_it
    table = Tf::Variable.new(START)
    step = step_on(table)
    ids = Tf.constant([2])
    branch = Tf.function { |go| Tf.cond(go, -> { step.call(ids) }, -> {}) }.concrete_function(Tf.constant(true))
    branch.call(true)
    Tf.function(jit_compile: true) { branch.call(true) }.call

    assert_near START[2] - 2, table[2]
  end

  def test_xla_passes_over_a_bad_id_and_leaves_an_earlier_read_alone
    table = Tf::Variable.new(Tf.zeros_like(START))
    step = step_on(table)
    before = table.read_value
    Tf.function(jit_compile: true) { |ids| step.call(ids) }.call(Tf.constant([-1, 2, ROWS]))

    assert_equal [0.0, -4.0, -1.0], [before.sum, table.sum, table[2, 0]].map(&:value)
  end

  def test_the_gradient_is_still_a_whole_tensor
    table = Tf::Variable.new(START)
    optimizer = Optimizers::SGD.new(1.0)
    gradient, = Tf.function { descend(optimizer, table) { Tf.gather(table, [1, 1]) } }.call

    assert_equal [[ROWS, 4], [0.0, 2.0, 0.0]], [gradient.shape, gradient[0..2, 0].value]
    assert_near START - gradient, table
  end

  def test_a_bad_id_raises_and_changes_nothing
    [Optimizers::SGD, Optimizers::Adagrad, Descent].product([-1, ROWS]) do |optimizer, bad|
      table = Tf::Variable.new(START)
      step = step_on(table, optimizer.new(1.0))

      assert_refused(/not in \[0, #{ROWS}\)/o) { step.call(Tf.constant([1, bad, 2])) }
      assert_equal START, table.read_value
    end
  end

  def test_a_value_that_was_read_or_assigned_never_changes
    start = START + 0
    table = Tf::Variable.new(start)
    step = step_on(table)
    ids = Tf.constant([2])
    inside = Tf.function { table.read_value.tap { step.call(ids) } }.call
    outside = table.read_value
    step.call(ids)

    assert_equal [START, START], [start, inside]
    assert_near START[2] - 1, outside[2]
    assert_near START[2] - 2, table[2]
  end

  def test_threads_lose_no_step
    table = Tf::Variable.new(Tf.zeros_like(START))
    step = step_on(table)
    ids = Tf.constant([0, ROWS - 1, 0])
    Array.new(3) { Thread.new { 100.times { step.call(ids) } } }.each(&:join)

    assert_equal [-600.0, -300.0], [table[0, 0].value, table[-1, 3].value]
  end

  def test_steps_in_a_branch_and_in_a_loop_that_is_differentiated
    table = Tf::Variable.new(START)
    optimizer = Descent.new(1.0)
    step = step_on(table, optimizer)
    looped = Tf.function do |x|
      tape = Tf::GradientTape.new
      gradient = tape.gradient(tape.record { Tf.gather(table, [5]).sum }, table)
      Tf.cond(x > 0, -> { optimizer.apply_gradients([[gradient, table]]) }, -> {})
      body = ->(round, y) { [round + 1, y * 2].tap { step.call(Tf.constant([5])) } }
      Tf.gradients(Tf.while_loop(->(round, _) { round < 3 }, body, [0, x]).last, x)
    end

    assert_equal [8.0], [*looped.call(Tf.constant(1.0))].map(&:value)
    assert_near START[5] - 4, table[5]
  end

  def test_a_graph_goes_by_rows_unless_its_gradient_could_be_fed
    table = Tf::Variable.new(START)
    optimizer = Descent.new(1.0)
    graph = Tf::Graph.new
    loss = graph.as_default { Tf.gather(table, [4, 4]).sum }
    pairs = graph.as_default { optimizer.compute_gradients(loss) }
    Tf::Session.new(graph).run(graph.as_default { optimizer.apply_gradients(pairs) }, feed: {pairs[0][0] => START})

    assert_near 0, table

    Tf::Session.new(graph).run(graph.as_default { optimizer.minimize(loss) })

    assert_equal [:ResourceScatterNdSub, [0.0, -2.0]], [graph["ResourceScatterNdSub"].type, table[3..4, 0].value]
  end

  def test_an_exported_step_trains
    table = Tf::Variable.new(START)
    optimizer = Descent.new(1.0)
    step = Tf.function(input_signature: [Tf::TensorSpec.new([nil], :int32)]) do |ids|
      optimizer.minimize(-> { Tf.gather(table, ids).sum })
      {row: table[6]}
    end
    Dir.mktmpdir do |folder|
      Tf::SavedModel.save(Tf::Train::Checkpoint.new(table:), "#{folder}/m", signatures: step)

      assert_near START[6] - 2, Tf.load_model("#{folder}/m").predict([6, 6])[:row]
    end
  end

  # The quickest of several runs, since the machine may be busy. A step that copied the table, or computed the dense
  # gradient, would take longer than one pass over it.
  def test_no_step_and_no_later_read_copies_the_table
    linux_only
    step, pass, growths = in_child(<<~RUBY)
      def quickest = Array.new(10) { now.then { |start| yield; now - start } }.min
      def growth(table) = resident_mb.then { |before| [Array.new(3) { table.read_value }, resident_mb - before].last }
      model = Tf::Keras::Sequential.new([Tf::Keras::Input([2]), Tf::Keras::Layers::Embedding.new(1_000_000, 32, :ones)])
      model.compile(optimizer: :adagrad, loss: :mse)
      table = model.weights.first
      step = quickest { model.train_on_batch([[1, 2]], Tf.zeros([1, 2, 32], dtype: :float)) }
      growths = [growth(table), forked { growth(table) }]
      [step, quickest { table.sum }, growths]
    RUBY

    assert_operator step, :<, pass
    assert_operator growths.max, :<, 64, "megabytes, of a table of 128"
  end
end
